# Set-up shared by the scripts of this folder and by .ci/run. Source it.
# All that it writes goes to .build/, except Debian's own packages.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/.build
library=$build/library
tarball=$build/princax_$(sed -n 's/^Version: *//p' "$root/DESCRIPTION").tar.gz
cores=$(getconf _NPROCESSORS_ONLN)
mkdir -p "$library"
cd "$root" || exit

export R_LIBS=$library${R_LIBS:+:$R_LIBS}
export MAKEFLAGS=${MAKEFLAGS:--j$cores}

# Building, installing and checking each compile the package, in a folder of
# their own. With ccache only the first of them takes time.
export PATH=/usr/lib/ccache:$PATH
export CCACHE_DIR=${CCACHE_DIR:-$build/ccache} CCACHE_NOHASHDIR=true

fail() {
  echo "$*" >&2
  exit 1
}

command -v Rscript >/dev/null || fail "R is not on the PATH. Install R 4.2 or later first."

# Debian's r-cran-* packages serve Debian's own R alone, and installing takes root.
can_use_apt() {
  [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null && [ "$(R RHOME)" = /usr/lib/R ]
}

# Installs those of the named Debian packages that are absent and that the release offers.
install_debian_packages() {
  can_use_apt || return 0
  local name absent=() offered=()
  for name in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || absent+=("$name")
  done
  [ ${#absent[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${absent[*]}"
  # One broken third-party source fails the update, yet leaves Debian's lists usable.
  apt-get update -qq || true
  for name in "${absent[@]}"; do
    if [ -n "$(apt-cache madison "$name")" ]; then offered+=("$name"); fi
  done
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${offered[@]}" >"$build/apt.log"
}

# Installs the named R packages: built ones from Debian where it can (Bioconductor's too),
# and from CRAN those that are then still absent or older than DESCRIPTION asks.
install_r_packages() {
  local name debian=()
  for name in $(Rscript tools/dependencies.R unmet "$@"); do
    debian+=(r-{cran,bioc}-"$(tr '[:upper:]' '[:lower:]' <<<"$name")")
  done
  [ ${#debian[@]} -gt 0 ] || return 0
  install_debian_packages "${debian[@]}" && Rscript tools/dependencies.R install "$@"
}

# What building the package and its vignettes takes.
install_build_tools() {
  install_debian_packages ccache pandoc fonts-dejavu-core &&
    install_r_packages Rcpp RcppArmadillo knitr rmarkdown
}

# All that DESCRIPTION suggests, but for the clients of outside systems, which
# tools/test-sources covers; and a peer and a data set that tests use.
install_test_packages() {
  local names
  read -ra names <<<"$(Rscript tools/dependencies.R suggested arrow duckdb sparklyr RPostgres)"
  install_debian_packages plink2 dataset-fashion-mnist && install_r_packages "${names[@]}"
}

has_pandoc() {
  Rscript -e 'quit(status = !rmarkdown::pandoc_available())'
}

# Installs from a tarball, as a user would, so no object file lands in src/.
install_princax() {
  local options=(--no-manual)
  has_pandoc || options+=(--no-build-vignettes)
  (cd "$build" && R CMD build "${options[@]}" "$root") && R CMD INSTALL -l "$library" "$tarball"
}

# Compiler flags that mark the headers of R, Rcpp and Armadillo as not ours to warn about.
system_includes() {
  Rscript -e 'headers <- file.path(find.package(c("Rcpp", "RcppArmadillo")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), headers)))'
}

# testthat writes snapshots and plots beside the tests, so they run on a copy.
copy_tests() {
  rm -rf "$build/tests"
  cp -R tests "$build/tests"
  export NOT_CRAN=true
  if [ -d "$root/../shared/data" ]; then
    export PRINCAX_LESSON_DATA=${PRINCAX_LESSON_DATA:-$root/../shared/data}
  fi
}

# Installs the tarball as the variant NAME, built with the Makevars lines that follow.
install_variant() {
  local place=$build/variants/$1
  mkdir -p "$place"
  printf '%s\n' "${@:2}" >"$place.mk"
  R_MAKEVARS_USER=$place.mk R CMD INSTALL --no-test-load -l "$place" "$tarball"
}

# Runs the tests, or those that PATTERN picks, on the variant NAME or else on the plain build.
test_variant() {
  copy_tests
  R_LIBS=$build/variants/$1:$R_LIBS Rscript tools/test.R "$build/tests/testthat" "${@:2}"
}

# Calls the function PREFIX_NAME for each name given or, given none, for each of DEFAULTS.
run_checks() {
  local prefix=$1 check checks=("${@:3}")
  [ $# -gt 2 ] || read -ra checks <<<"$2"
  for check in "${checks[@]}"; do
    declare -F "${prefix}_$check" >/dev/null || fail "There is no check called $check."
    echo "== $prefix $check"
    "${prefix}_$check"
  done
}
