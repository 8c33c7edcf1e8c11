from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a number of bits, to two decimals",
        0.811,
        "Once the class is known, how uncertain is the feature? And before?",
        [
            (1, "A whole bit needs both answers to be equally likely."),
            (3, "That is the entropy of the class. The feature tells only a part."),
            (2, "That is what a shut mouth tells. Take the mean over shut and open."),
            (0.562, "That is in nats: use logarithms to base 2."),
        ],
    ),
    Function(
        [
            Case(
                ([[3, 1], [1, 3]],),
                0.1887,
                "Turn the counts into probabilities first.",
                [(0.1308, "That is in nats: use `np.log2`."), (-0.1887, "The ratio is upside down.")],
            ),
            Case(([[2, 0], [0, 2]],), 1, "Leave out the empty cells: their logarithm is not finite."),
            Case(([[1, 2, 3], [2, 4, 6]],), 0, "p(x) adds up a row, and p(c) a column."),
        ]
    ),
    Answer(
        "for each number of bins, two estimates in bits",
        {2: (0.374, 0.027), 10: (0.636, 0.098), 250: (1.37, 1.159)},
        "Fit `feature` to `true`, then to `shuffled`, and take `relevance_[0]`.",
        within=0.01,
    ),
]
