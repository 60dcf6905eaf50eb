# The screen's members, and the one function that judges a table.
#
# A member is a list of its `question`, its `share` in that if it is not 1, and three functions:
#
# * `fit(table, basis, threads)` gives its model. It gives a sentence instead if it cannot run, and
#   NULL if the table has nothing for it to look at.
# * `judge(model, table, basis, ...)` gives each row's log p-value, or NA where it has no say.
# * `cells(model, table, basis)` is optional. It gives a list of two matrices with a column for
#   some of the variables: the `blame` on each cell, and its `expected` value.
#
# A `table` is a list of numeric `values`, `categories` and `strays`. While it is judged it also has
# `own`: each row's place in the sample that the models were learnt from, or NA for another row.

# They come in order of how much they know of a cell, so the last is the first source of its
# expected value.
screen_members <- function() {
  list(
    values = values_member,
    ellipsoid = ellipsoid_member,
    parzen = parzen_member,
    relations = relations_member,
    combinations = combinations_member,
    categories = categories_member,
    ransac = ransac_member,
    time = time_member
  )
}

# Each question keeps its weight, however many members ask it. The density ranks rows best, so its
# question has the most. The members often agree, so the weights may add up to a little over 1.
question_weights <- c(column = 1, row = 1, alone = 3) / 4

# A list of the `members`' models, and the reasons why others were `left_out`.
fit_members <- function(table, basis, threads) {
  models <- lapply(screen_members(), function(member) member$fit(table, basis, threads))
  list(members = Filter(is.list, models), left_out = unlist(Filter(is.character, models)))
}

# A member that is a fit of its own gives that fit's refusal as its reason.
unless_refused <- function(fit) tryCatch(fit, oddpoint_error = conditionMessage)

# Each member's log p-values, before the kinds of row are allowed for.
ask_members <- function(screen, table, ...) {
  table <- as_judged(screen, table)
  models <- member_models(screen)
  Map(
    function(member, model) member$judge(model, table, screen$basis, ...),
    screen_members()[names(models)],
    models
  )
}

# Two members are fits in their own right, which users find in `$fits`.
member_models <- function(screen) {
  models <- c(screen$fits, screen$members)
  models[intersect(names(screen_members()), names(models))]
}

# A level that the fit has not seen is a gap to the members. The screen flags it by itself.
as_judged <- function(screen, table) {
  table$categories <- Map(
    function(category, known) {
      if (nlevels(category) > length(known)) factor(category, known) else category
    },
    table$categories,
    screen$recipe$levels
  )
  table$own <- match(row_keys_of(table, screen$basis$scaling), screen$basis$keys)
  table
}

member_weights <- function(names) {
  members <- screen_members()[names]
  questions <- vapply(members, `[[`, "", "question")
  shares <- vapply(members, function(member) member$share %||% 1, 1)
  totals <- vapply(questions, function(question) sum(shares[questions == question]), 1)
  weights <- shares / totals * question_weights[questions]
  weights * sum(question_weights) / sum(weights)
}

deflated <- function(log_p, inflation) {
  for (name in names(log_p)[inflation > 1]) {
    log_p[[name]] <- log_p[[name]] / inflation[[name]]
  }
  log_p
}

# A list of the rows' `score`, the members' `evidence` and `weights`, and any own `scores`.
# Evidence is on the screen's scale and allows for the member's weight, so above 1 it flags the row.
judge_table <- function(
  screen,
  table,
  threads = NULL,
  ...,
  log_p = ask_members(screen, table, threads = threads, ...)
) {
  scores <- Filter(length, lapply(log_p, attr, "score"))
  log_p <- within_kinds(
    deflated(log_p, screen$inflation),
    screen$kinds,
    table,
    screen$basis$scaling
  )
  weights <- member_weights(names(log_p))
  on_scale <- function(log_p, weight) cpp_evidence(log_p, log(weight), log(default_alpha))
  list(
    score = on_scale(harmonic_mean(log_p, weights, threads), sum(weights)),
    evidence = Map(on_scale, log_p, weights),
    weights = weights,
    scores = scores
  )
}
