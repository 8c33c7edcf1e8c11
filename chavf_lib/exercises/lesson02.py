from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a whole number",
        4248,
        "Multiply the streams, the blocks, the planes and the bins.",
        [
            (2124, "That is one stream. Depth has as many counts as gray."),
            (1416, "That is one plane. Each block has a histogram for XY, XT and YT."),
            (18432, "That gives every code a bin. Only the uniform ones have their own."),
            (4176, "The patterns that are not uniform have a bin too."),
        ],
    ),
    Function(
        [
            Case(
                ([[1, 9, 9], [1, 5, 9], [1, 1, 1]],),
                7,
                "The right neighbour is worth 1, the one above it 2, and the one above the centre 4.",
                [
                    (193, "You went clockwise. Row 0 is the top of a picture."),
                    (224, "The first neighbour is the lowest bit, not the highest."),
                    (248, "A brighter neighbour gives 1, not 0."),
                ],
            ),
            Case(([[9, 1, 1], [1, 5, 1], [9, 1, 9]],), 168, "Go round the circle, not row by row."),
            Case(([[5, 5, 5]] * 3,), 255, "Mind the ties.", [(0, "A tie with the centre gives 1.")]),
        ]
    ),
    Answer(
        "for each change, the set of the names of the features that do not notice it",
        {
            "brighter": {"dynamic_dct", "lbp_top"},
            "more contrast": {"lbp_top"},
            "mirrored": {"dct", "dynamic_dct"},
        },
        "Compare each feature of the changed video with that of the original, and allow 0.01 for rounding.",
    ),
]
