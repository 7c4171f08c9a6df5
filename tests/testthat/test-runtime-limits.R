# The limits of a made-up system, from its /proc/self/cgroup and its files under /sys/fs/cgroup.
limits_of <- function(groups, ...) {
  root <- withr::local_tempdir()
  files <- list(...)
  paths <- c("proc/self/cgroup", file.path("sys/fs/cgroup", names(files)))
  Map(function(path, lines) {
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    writeLines(lines, path)
  }, file.path(root, paths), c(list(groups), files))
  stats::setNames(princax:::cpp_limits(root), c("bytes", "cores", "threads"))
}

test_that("the tightest limit among a group and its ancestors holds, in version 2", {
  limits <- limits_of(
    "0::/slurm/job:7/step 0",
    "slurm/memory.max" = "9000000000", "slurm/job:7/memory.max" = "2000000000",
    "slurm/job:7/step 0/memory.max" = "max", "slurm/other/memory.max" = "1000",
    "slurm/cpu.max" = "max 100000", "slurm/job:7/cpu.max" = "400000 100000",
    "slurm/job:7/step 0/cpu.max" = "25000 50000"
  )
  expect_equal(limits, c(bytes = 2e9, cores = 0.5, threads = 1))
})

test_that("each controller has a group of its own in version 1", {
  limits <- limits_of(
    c("5:cpuset:/pinned", "4:memory:/a/b", "3:cpuacct,cpu:/c/d", "1:name=systemd:/", "0::/"),
    "memory/memory.limit_in_bytes" = "9223372036854771712",
    "memory/a/b/memory.limit_in_bytes" = "3000000000", "memory/c/memory.limit_in_bytes" = "1000",
    "cpu/c/cpu.cfs_quota_us" = "250000", "cpu/c/cpu.cfs_period_us" = "100000",
    "cpu/c/d/cpu.cfs_quota_us" = "-1", "cpu/c/d/cpu.cfs_period_us" = "100000",
    "cpu/pinned/cpu.cfs_quota_us" = "1000", "cpu/pinned/cpu.cfs_period_us" = "100000"
  )
  expect_equal(limits[1:2], c(bytes = 3e9, cores = 2.5))
})

test_that("a container that sees its group as the root obeys it", {
  expect_equal(limits_of("0::/", memory.max = "5000")[["bytes"]], 5000)
  limits <- limits_of("4:memory:/docker/abc", "memory/memory.limit_in_bytes" = "7000")
  expect_equal(limits[["bytes"]], 7000)
})

test_that("absent and unreadable limits are no limits", {
  unlimited <- c(bytes = Inf, cores = Inf)
  expect_equal(limits_of(character())[1:2], unlimited)
  expect_equal(limits_of(c("0::/a", "text"), "a/memory.max" = "", cpu.max = "5 0")[1:2], unlimited)
})

test_that("the default thread count obeys OpenMP's variables", {
  withr::local_envvar(OMP_NUM_THREADS = "1")
  expect_equal(limits_of("0::/")[["threads"]], 1)
})
