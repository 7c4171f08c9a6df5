// Armadillo, configured alike wherever it is used.
#pragma once

// Its warnings print through R, which no worker thread may call. The threads are ours to start.
#define ARMA_WARN_LEVEL 0
#define ARMA_DONT_USE_OPENMP
#include <RcppArmadillo/Lightest>
