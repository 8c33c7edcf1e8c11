from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "two depths in millimetres, to the nearest one",
        (630.7, 2107.3),
        "Put each end of the range into z = f b / d.",
        [
            ((2107.3, 630.7), "The other way round: a near point jumps further."),
            ((0.6, 2.1), "Give millimetres, not metres."),
        ],
        within=1,
    ),
    Function(
        [
            Case(
                ([20, 10], [-80, 10], 700, 100),
                [20, 10, 700],
                "The disparity is the difference of the two u.",
                [([-20, -10, -700], "The disparity is left less right, so that the depth is positive.")],
            ),
            Case(
                ([30, -40], [-170, -40], 500, 120),
                [18, -24, 300],
                "A pixel spans z / f millimetres.",
                [
                    ([30, -40, 300], "x and y are still in pixels."),
                    ([9000, -12000, 300], "Divide x and y by the focal length."),
                ],
            ),
        ]
    ),
    Answer(
        "for each surface, the number of motions that ICP can find",
        {"plane": 3, "cylinder": 4, "sphere": 3, "pebble": 6},
        "The matrix has a row for each point and six columns. Which motions slide the surface along itself?",
        [({"plane": 3, "cylinder": 2, "sphere": 3, "pebble": 0}, "Those are the motions that are lost.")],
    ),
]
