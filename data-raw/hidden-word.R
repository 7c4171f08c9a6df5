# Makes inst/extdata/hidden_word.csv.gz for exercise 5 of the lesson vignette: a
# word drawn in a plane and turned into 100 dimensions. It has the size of the
# lesson's hidden_text.csv and about its variances.
# Run from the package's top folder: Rscript data-raw/hidden-word.R

rows <- 1215L
columns <- 100L
variances <- c(24573, 648)
set.seed(607)

stroke <- function(...) matrix(c(...), ncol = 2L, byrow = TRUE)

arc <- function(x, y, width, height, from, to) {
  angles <- seq(from, to, length.out = 30L) / 180
  cbind(x + width * cospi(angles), y + height * sinpi(angles))
}

# Each letter is a list of pen strokes, six units high.
font <- list(
  A = list(stroke(0, 0, 2, 6, 4, 0), stroke(0.7, 2, 3.3, 2)),
  C = list(arc(2.3, 3, 2.3, 3, 45, 315)),
  E = list(stroke(3.5, 6, 0, 6, 0, 0, 3.5, 0), stroke(0, 3, 3, 3)),
  I = list(stroke(1, 0, 1, 6), stroke(0, 0, 2, 0), stroke(0, 6, 2, 6)),
  N = list(stroke(0, 0, 0, 6, 3.8, 0, 3.8, 6)),
  R = list(rbind(stroke(0, 0, 0, 6), arc(1.9, 4.4, 1.6, 1.6, 90, -90), c(0, 2.8)),
           stroke(1.7, 2.8, 3.7, 0)),
  V = list(stroke(0, 6, 2, 0, 4, 6))
)

# The word as straight pieces: one row of x0, y0, x1, y1 for each.
pieces <- NULL
for (letter in strsplit("VARIANCE", "")[[1L]]) {
  left <- if (is.null(pieces)) 0 else max(pieces[, c(1L, 3L)]) + 1.6
  for (path in font[[letter]]) {
    path[, 1L] <- path[, 1L] + left
    pieces <- rbind(pieces, cbind(utils::head(path, -1L), utils::tail(path, -1L)))
  }
}

# Dots at even steps along the pieces, blurred a little and in random order.
steps <- pieces[, 3:4] - pieces[, 1:2]
sizes <- sqrt(rowSums(steps^2))
starts <- cumsum(sizes) - sizes
along <- sample((seq_len(rows) - 0.5) / rows * sum(sizes))
piece <- findInterval(along, starts)
word <- pieces[piece, 1:2] + (along - starts[piece]) / sizes[piece] * steps[piece, ]
word <- word + stats::rnorm(2L * rows, sd = 0.1)
word <- round(scale(word) * rep(sqrt(variances), each = rows))

# Two orthogonal vectors of whole numbers, each of length 100. Every cell is
# then exact with two decimals, so the file is small and its rank exactly 2.
repeat {
  across <- round(stats::rnorm(columns, sd = 10))
  if (sum(across^2) == 100^2) break
}
pairs <- matrix(across, nrow = 2L)
up <- c(rbind(-pairs[2L, ], pairs[1L, ]))

# As with the lesson's file, the sign rule of pca() shows the word upside down.
with_largest_positive <- function(v) v * sign(v[which.max(abs(v))])
plane <- -rbind(with_largest_positive(across), with_largest_positive(up)) / 100
cells <- word %*% plane + rep(sample(-80:80, columns, replace = TRUE), each = rows)

file <- gzfile("inst/extdata/hidden_word.csv.gz", "w", compression = 9L)
utils::write.table(round(cells, 2L), file, sep = ",", row.names = FALSE, col.names = FALSE)
close(file)
