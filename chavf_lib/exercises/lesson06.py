from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a number of bits",
        0.7,
        "Take the penalty of Eq. 4 from the column's information.",
        [
            (0.3, "The penalty is a mean, not a sum."),
            (0.4, "mRMR takes the mean; it is CMI that takes a largest."),
            (0.9, "That is MMI's score."),
            (0.6, "A column that shares nothing counts in the mean too."),
        ],
    ),
    Function(
        [
            Case(
                ([0, 2, 4, 6], [0, 0, 1, 1]),
                4,
                "The variances between and within must add up to the variance of all the values.",
                [
                    (0.25, "The ratio is upside down."),
                    (0.8, "Divide by the variance within the classes, not by the whole."),
                    (2, "Use variances, not standard deviations."),
                ],
            ),
            Case(
                ([0, 2, 7], [0, 0, 1]),
                12,
                "A class counts by its number of frames.",
                [(18, "A class with more frames must count for more.")],
            ),
        ]
    ),
    Answer(
        "for each number of columns, the shares that are right in training and in the test",
        {2: (0.84, 0.848), 20: (0.92, 0.784), 90: (1, 0.566)},
        "Fit on the rows `[:100]` only, and test on the rows `[100:]`.",
        within=0.011,
    ),
]
