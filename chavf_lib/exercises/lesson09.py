from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a standard deviation",
        0.06,
        "Go from the root mean square to a power, apply the SNR, and go back.",
        [
            (0.006, "The factor of 100 is between powers, which are squares."),
            (0.0036, "That is the variance."),
            (0.03, "Decibels are logarithms, not a plain ratio."),
            (6, "At a positive SNR, the noise is the weaker."),
        ],
        within=0.001,
    ),
    Function(
        [
            Case(
                ([10, -10, 10, -10], [11, -9, 9, -11]),
                20,
                "The noise is the difference of the two sounds.",
                [
                    (10, "Square the samples to get a power."),
                    (40, "With powers the factor is 10, not 20."),
                    (46.052, "Use `np.log10`."),
                    (-20, "The speech goes on top."),
                    (20.043, "The speech's power is that of the clean sound."),
                ],
            ),
            Case(([3, 4], [4, 5]), 10.969, "A power is a mean square, not a variance."),
        ]
    ),
    Answer(
        "for each weight, its worst regret in points",
        {0.0: 28, 0.2: 10, 0.5: 25, 1.0: 58},
        "Find the best accuracy at each level of noise first.",
        [
            (
                {0.0: 0, 0.2: 22, 0.5: 51, 1.0: 86},
                "Compare a weight with the other weights at one level, not with itself at other levels.",
            )
        ],
    ),
]
