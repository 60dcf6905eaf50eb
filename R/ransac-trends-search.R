# The search for several trends: one ransac() after another, on the rows that are left.

# Neighbouring trends pass for background, which makes a band come out too narrow.
# So a trend claims the rows up to this many thresholds away.
claimed_reach <- 1.25

# A band this many times as wide as a trend's is background, as it is in the core.
background_breadth <- 4

# Standard errors by which a band must outnumber the strips beside it. The best of
# many chance bands seldom reaches this.
least_excess <- 3.5

# A further trend holds at least this share of all rows. Fewer rows are left as outliers.
least_trend_share <- 0.03

# A trend with this share of the rows dwarfs any others.
dominant_share <- 2 / 3

claims <- function(trend, rows, reach = claimed_reach) trend$score[rows] <= reach * trend$threshold

thresholds <- function(trends) vapply(trends, `[[`, 1, "threshold")

# The tail of an earlier trend's noise runs along its edge, and is no trend of its own. So most
# `members` must lie so far from it that their band stays `reach` of its thresholds away.
is_clear <- function(found, members, earlier, reach = 1) {
  gaps <- vapply(earlier, function(trend) stats::median(trend$score[members]), 1)
  all(gaps > reach * thresholds(earlier) + found$threshold)
}

# ransac() asks a minority to win by a margin, which one of many trends cannot do.
# So where that search finds nothing, a bold one follows, which asks no margin.
find_trends <- function(problem, settings, max_trends, threads) {
  # A search among mere noise may run out of trials, or find nothing.
  search <- function(rows, is_bold) {
    settings$is_bold <- is_bold
    tryCatch(
      suppressWarnings(fit_consensus(problem, settings, threads, rows)),
      oddpoint_error = function(error) NULL
    )
  }
  rows <- which(rep_len((problem$weights %||% 1) > 0, length(problem$response)))
  # A trend needs rows to fit it, as many again to confirm it, and a few to measure its noise.
  least <- max(
    2 * length(problem$names) + 3,
    settings$sample_size,
    least_trend_share * length(problem$response)
  )
  extend <- function(trends, rest, count) {
    rest <- rest[!claims(trends[[length(trends)]], rest)]
    for (is_bold in if (length(trends) < count && length(rest) >= least) c(FALSE, TRUE)) {
      found <- search(rest, is_bold)
      if (is_further_trend(found, rest, trends, least, is_bold)) {
        return(extend(c(trends, list(found)), rest, count))
      }
    }
    trends
  }

  main <- fit_consensus(problem, settings, threads)
  trends <- extend(list(main), rows, max_trends)
  # A bold start is right only if it leads to further trends, none of which dwarfs the others.
  if (length(trends) == 1 && !is.null(main$noise)) {
    first <- search(rows, is_bold = TRUE)
    is_one_of_many <- !is.null(first) && mean(claims(first, rows)) < dominant_share
    several <- if (is_one_of_many) extend(list(first), rows, max(max_trends, 2))
    if (length(several) >= 2) trends <- utils::head(several, max_trends)
  }
  if (length(trends) == 1) trends else refit_trends(trends, rows, search)
}

is_further_trend <- function(found, rest, earlier, least, is_bold) {
  if (is.null(found)) {
    return(FALSE)
  }
  members <- rest[claims(found, rest)]
  # A band through evenly spread rows holds twice as many as strips of half its width beside it.
  # Wider strips would reach a neighbouring trend.
  beside <- sum(claims(found, rest, 1.5 * claimed_reach)) - length(members)
  excess <- (length(members) - found$rank - 2 * beside) / sqrt(length(members) + 4 * beside)
  is_alone <- sum(claims(found, rest, 2 * claimed_reach)) == length(members)
  has_paid_margin <- !is.null(found$noise) && !is_bold
  stands_out <- has_paid_margin || is_alone || excess > least_excess
  # A broad band is background, unless it has been told from a broader one.
  is_narrow <- found$threshold <= background_breadth * max(thresholds(earlier)) ||
    (isTRUE(found$noise$has_background) && !is_bold)
  length(members) >= least && stands_out && is_narrow && is_clear(found, members, earlier)
}

# Fits each trend again without the rows of the others, unless that loses it.
refit_trends <- function(trends, rows, search) {
  nearest <- nearest_trend(trends, thresholds(trends))$nearest[rows]
  lapply(seq_along(trends), function(i) {
    own <- rows[nearest == i]
    again <- search(own, is_bold = FALSE)
    is_same <- !is.null(again) &&
      again$threshold <= 2 * trends[[i]]$threshold &&
      mean(claims(again, own)[claims(trends[[i]], own)]) > 0.5
    if (isTRUE(is_same)) again else trends[[i]]
  })
}
