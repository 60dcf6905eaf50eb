template:
  bootstrap: 5

reference:
  - title: Detectors
    contents: [screen_outliers, ransac, abod, parzen]
  - title: Results
    contents:
      - oddpoint_results
      - outlier_reasons
      - set_cutoff
      - predict.oddpoint
      - plot.oddpoint
      - oddpoint_tidiers
      - simulate.oddpoint_parzen
  - title: More RANSAC
    contents: [as_lm, ransac_methods, ransac_trends, ransac_shapes, ransac_custom, ransac_trials]
  - title: Teaching
    contents: [lesson, check_answer, mark_lessons, explore_lesson, lesson_data]
  - title: Data
    contents: [oddpoint_input, oddpoint_groups, oddpoint_limits, two_trends]

articles:
  - title: Start here
    navbar: ~
    contents: [oddpoint, large-data]
  - title: Lessons
    navbar: Lessons
    contents: [ransac, abod, parzen]
