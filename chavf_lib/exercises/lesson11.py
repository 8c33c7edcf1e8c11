from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a number of alignments",
        5,
        "Draw the grid of 2 by 3 cells. A path goes right, up or diagonally, from one corner to the other.",
        [(3, "A path may also take a diagonal step."), (6, "That is the number of cells.")],
    ),
    Function(
        [
            Case(
                ([[1, 0], [9, 16]],),
                [[-1, -2], [1, 2]],
                "Take the roots first, and then each column's mean over the frames.",
                [
                    ([[0.5, -0.5], [-0.5, 0.5]], "You took each frame's mean. Take each bin's, over time."),
                    ([[1, 0], [3, 4]], "Now remove the clip's mean."),
                    ([[-4, -8], [4, 8]], "Take the square roots first."),
                ],
            ),
            Case(([[4], [4], [4]],), [[0], [0], [0]], "A mouth that does not move leaves nothing."),
        ]
    ),
    Answer(
        "two ratios",
        {"counts": 25.0, "roots": 1.0},
        "Divide the variance of the common bin by that of the rare one.",
        [({"counts": 0.04, "roots": 1.0}, "The common bin belongs on top.")],
        within=0.6,
    ),
]
