from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "two numbers, LL and HH",
        (12, 4),
        "a and b are the top row, and c and d the bottom row.",
        [
            ((6, 2), "Divide by 2, not by 4: that keeps the tile's energy."),
            ((24, 8), "Divide by 2."),
            ((12, 2), "That is the difference across. HH takes one diagonal from the other."),
            ((12, -4), "a and d have the plus signs."),
        ],
    ),
    Function(
        [
            Case(
                ([[1, 5, 3], [1, 5, -3]], 2),
                [1, 2],
                "Sort the columns by their mean square.",
                [
                    ([1, 0], "Square before you take the mean: negative values have energy too."),
                    ([0, 2], "Those are the weakest."),
                    ([2, 1], "The highest comes first, and energy is not variance: the mean stays in."),
                    ([2, 0], "Energy is not variance: the mean stays in."),
                ],
            ),
            Case(([[2, 0], [2, 3]], 1), [1], "Use `k`.", [([0], "Take squares, not sizes.")]),
        ]
    ),
    Answer(
        "for each picture, two shares",
        {"level line": (0, 0), "slanting line": (0.75, 0.75), "dot": (0.216, 0.188)},
        "Add up the squares of the three regions, and divide by the sum of the picture's squares.",
        within=0.01,
    ),
]
