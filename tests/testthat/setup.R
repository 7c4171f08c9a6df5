# Loading lubridate asks the system for its time zone, and warns where that fails.
if (Sys.getenv("TZ") == "") withr::local_envvar(TZ = "UTC", .local_envir = teardown_env())
