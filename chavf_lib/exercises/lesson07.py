from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a weight from 0 to 1",
        0.3,
        "Find by how much each stream prefers its word, and balance the two margins.",
        [
            (0.7, "That is the weight of the second stream."),
            (0.5, "The first stream is surer, so it needs less than half."),
        ],
    ),
    Function(
        [
            Case(
                ([0.9, 0.1], [0.5, 0.5], 0.5),
                [0.75, 0.25],
                "A weight on a logarithm is a power.",
                [
                    (
                        [0.7, 0.3],
                        "You took the mean of the probabilities. Eq. 8 takes that of their logarithms.",
                    ),
                    ([0.671, 0.224], "Scale them to add up to 1."),
                    ([0.9, 0.1], "Raise each stream to its weight."),
                ],
            ),
            Case(
                ([0.2, 0.3, 0.5], [0.6, 0.3, 0.1], 1),
                [0.2, 0.3, 0.5],
                "The second stream has 1 - weight.",
                [([0.6, 0.3, 0.1], "The weight belongs to the first stream.")],
            ),
        ]
    ),
    Answer(
        "two mean accuracies, in percent",
        {"chosen on test": 75.4, "chosen on held-out": 70},
        "Choose a column in each row, and always report that column of `test`.",
        [
            (
                {"chosen on test": 75.4, "chosen on held-out": 75.4},
                "Choose by `held_out`, but report the score in `test`.",
            )
        ],
        within=0.3,
    ),
]
