# The errors for a saved fit or summary that is too new, or that was edited.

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
