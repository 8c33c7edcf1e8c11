from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a whole number",
        1326,
        "Count the four kinds of term one by one.",
        [
            (2601, "`products` lists most terms twice: the order of two factors does not matter."),
            (2551, "The order of two factors does not matter."),
            (1275, "Those are the terms of degree two. Add the values and the constant."),
            (1325, "The constant is a term too."),
            (1276, "Both the values and their squares count."),
        ],
    ),
    Function(
        [
            Case(
                ([[0, 10], [2, 10], [4, 20], [6, 40]], 2),
                [1, 10, 5, 30],
                "Take means over time only, and flatten the result.",
                [
                    ([1, 5, 10, 30], "Give all the values of the first stretch first."),
                    ([2, 15, 4, 25], "A stretch is frames in a row, not every other frame."),
                    ([2, 20, 10, 60], "Take means, not sums."),
                ],
            ),
            Case(
                ([[1], [2], [3], [4], [5], [9]], 3),
                [1.5, 3.5, 7],
                "`segments` is how many stretches there are, not their length.",
            ),
        ]
    ),
    Answer(
        "for each number of segments, the margin",
        {1: 0, 2: 0.471, 3: 0.259, 12: 0},
        "`np.linalg.norm` of the difference of two pools is their distance.",
        [
            ({1: 0, 2: -0.471, 3: -0.259, 12: 0}, "The sign is the other way round."),
            ({1: 0, 2: 0.222, 3: 0.25, 12: 0}, "Those are from squared distances."),
        ],
    ),
]
