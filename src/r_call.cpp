#include "r_call.h"

#include <exception>
#include <new>

#include "runtime/team.h"

namespace princax {

// An error in R's own API jumps past C++ destructors. The team and the watch must end all the same,
// so the jump is caught inside their scope. Exceptions, in turn, must not cross R's frames.
void run_for_r(const std::function<void()>& work, SEXP progress) {
  apply_r_options();
  const Watch watch([progress](const std::string& stage, double fraction) {
    consult_r(progress, stage, fraction);
  });
  Team team;
  std::exception_ptr error;
  Rcpp::unwindProtect([&] {
    try {
      work();
    } catch (const std::bad_alloc&) {
      error = std::make_exception_ptr(
          princax_error("There is not enough memory. Free some, or ask for fewer components."));
    } catch (...) {
      error = std::current_exception();
    }
    return R_NilValue;
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace princax
