# The R packages behind tools/setup.sh. Run from the root of the checkout:
#   dependencies.R suggested NAME...   prints what DESCRIPTION suggests, less these
#   dependencies.R unmet NAME...       prints those that are absent or too old
#   dependencies.R install NAME...     installs those from CRAN into the first library

# The least version of each package in these fields of DESCRIPTION, by name.
declared <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=\\s*|\\s*\\)", "", entries), "0.0")
  stats::setNames(versions, sub("\\s*\\(.*", "", entries))
}

unmet <- function(packages) {
  least <- declared(c("Imports", "LinkingTo", "Suggests"))
  is_met <- function(package) {
    nzchar(system.file(package = package)) &&
      all(utils::packageVersion(package) >= least[names(least) == package])
  }
  Filter(Negate(is_met), packages)
}

install <- function(packages) {
  if (length(packages) == 0L) {
    return(invisible())
  }
  if ("@CRAN@" %in% getOption("repos")) utils::chooseCRANmirror(ind = 1L, local.only = TRUE)
  message("Installing from CRAN: ", toString(packages))
  utils::install.packages(packages, .libPaths()[1L], quiet = TRUE)
  # install.packages() only warns when it fails.
  failed <- unmet(packages)
  if (length(failed) > 0L) {
    stop("Could not install ", toString(failed), "; install.packages() shows why.", call. = FALSE)
  }
}

arguments <- commandArgs(trailingOnly = TRUE)
packages <- arguments[-1L]
switch(arguments[1L],
  suggested = cat(setdiff(names(declared("Suggests")), packages)),
  unmet = cat(unmet(packages)),
  install = install(unmet(packages)),
  stop("Give one of suggested, unmet and install.")
)
