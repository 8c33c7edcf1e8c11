from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a whole number",
        36,
        "A path is fixed by the steps at which it moves on.",
        [
            (45, "Ten frames have only nine steps between them."),
            (72, "The first move must come before the second."),
            (3**10, "A path cannot go back, or skip a state."),
            (3**8, "A path cannot go back, or skip a state."),
        ],
    ),
    Function(
        [
            Case(
                ([0, 3, 6], [[1, 0], [0.5, 0.5], [0, 1]]),
                [1, 5],
                "Give one mean for each column of `shares`.",
                [
                    ([1.5, 7.5], "Divide each state's sum by its total share."),
                    ([0.5, 2.5], "Divide by the state's total share, not by the number of frames."),
                    ([1.5, 6], "Do not give each frame wholly to its best state."),
                ],
            ),
            Case(
                ([2, 8], [[0.9, 0.1, 0], [0.1, 0.1, 0.8]]),
                [2.6, 5, 8],
                "Each state has a total share of its own.",
            ),
        ]
    ),
    Answer(
        "for each penalty, the number of words that are read",
        {0: 4, 5: 2, 100: 1},
        "Pass `penalty=` to `hmm.decode`, and take the length of its `words`.",
        [({0: 4, 5: 4, 100: 4}, "The penalty did not reach the decoder.")],
    ),
]
