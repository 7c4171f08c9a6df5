# Fits and summaries are plain lists that anyone can edit or load from a file, so
# each use begins by checking that their parts still agree.

check_format_version <- function(version, newest, noun) {
  if (!is_number(version) || version > newest) {
    abort("This ", noun, " was not made by this or an earlier version of princax. Update princax.")
  }
}

abort_edited <- function(field, noun) {
  abort(
    "The ", noun, "'s ", enumerate(field), " has a type, size or value that princax never ",
    "gives it. Make the ", noun, " again instead of editing it."
  )
}
