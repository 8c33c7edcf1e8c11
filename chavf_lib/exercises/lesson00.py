from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a number",
        100,
        "Count the pixels of both crops, and divide by the length of an observation.",
        [(50, "That is the gray crop alone."), (0.01, "That is the ratio the other way round.")],
    ),
    Function(
        [
            Case(
                ([[[90, 90], [90, 90]], [[90, 10], [20, 30]], [[90, 90], [10, 90]]], 50),
                [0, 3, 1],
                "Give one count for each frame: add up over both the height and the width.",
                [
                    ([4, 1, 3], "You counted the light pixels."),
                    ([0, 60, 10], "Count them; do not add levels."),
                ],
            ),
            Case(([[[9, 10, 11]]], 10), [1], "Use `level`.", [([2], "A pixel at the level is not darker.")]),
        ]
    ),
    Answer(
        "for each delay, the word that is read",
        {0: "pop", 1: "pop", 2: "hum", 3: "hum"},
        "Square each frame's difference before adding them up, and take the word with the smaller sum.",
    ),
]
