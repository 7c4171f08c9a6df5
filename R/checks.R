is_number <- function(value) {
  is.numeric(value) && length(value) == 1L && is.finite(value) && !inherits(value, "integer64")
}

is_flag <- function(value) {
  is.logical(value) && length(value) == 1L && !is.na(value)
}

check_flag <- function(value, name) {
  if (!is_flag(value)) {
    abort("`", name, "` must be TRUE or FALSE, not ", describe(value), ".")
  }
}

check_choice <- function(value, choices, name) {
  if (!is.character(value) || length(value) != 1L || !any(value == choices, na.rm = TRUE)) {
    abort(
      "`", name, "` must be one of ", paste0("\"", choices, "\"", collapse = ", "),
      ", not ", describe(value), "."
    )
  }
}

check_count <- function(value, name, most = Inf, least = 1L) {
  if (!is_number(value) || value != trunc(value) || value < least || value > most) {
    range <- if (is.finite(most)) {
      paste("from", least, "to", format_count(most))
    } else {
      paste("of at least", least)
    }
    abort("`", name, "` must be a whole number ", range, ", not ", describe(value), ".")
  }
}

check_share <- function(value, name, allow_one = FALSE) {
  if (!is_number(value) || value <= 0 || value > 1 || (value == 1 && !allow_one)) {
    abort(
      "`", name, "` must be a number above 0 and ", if (allow_one) "at most" else "below",
      " 1, such as ", if (name == "alpha") 0.05 else 0.9, ", not ", describe(value), "."
    )
  }
}

# What other packages call our arguments.
other_names <- c(
  scale. = "scale", scale.unit = "scale", cor = "scale", rank. = "k", ncp = "k", nPcs = "k",
  n_components = "k", retx = "scores", na.action = "missing", row.w = "weights", formula = "x",
  data = "newdata", newdata = "data"
)

# A misspelt argument must not vanish into `...`.
check_no_dots <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  name <- c(...names(), "")[1L]
  if (is.na(name) || name == "") {
    abort("There is an unnamed argument too many. Name it or remove it.")
  }
  if (name == "covmat") abort("To fit a covariance, use `pca(pca_moments(covariance = , n = ))`.")
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  meant <- intersect(other_names[names(other_names) == name], known)
  if (length(meant) == 1L) abort("Unknown argument `", name, "`. Use `", meant, "` instead.")
  abort("Unknown argument ", enumerate(name), ". The arguments are ", enumerate(known, Inf), ".")
}

check_installed <- function(package, purpose, version = NULL) {
  is_old <- function() utils::compareVersion(getNamespaceVersion(package), version) < 0L
  if (!requireNamespace(package, quietly = TRUE) || (!is.null(version) && is_old())) {
    abort(
      purpose, " needs the package ", package,
      if (!is.null(version)) paste("", version, "or later"),
      ". Install it with `install.packages(\"", package, "\")`."
    )
  }
}

# The first k components of a fit; NULL is all that it holds.
check_components <- function(fit, k) {
  held <- length(.subset2(fit, "sdev"))
  if (is.null(k)) {
    return(held)
  }
  check_count(k, "k", held)
  as.integer(k)
}
