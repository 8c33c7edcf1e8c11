from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a percentage",
        40,
        "Line the two up with the fewest edits, and count each kind.",
        [
            (80, "Inserted words count against the reading too."),
            (0.4, "Give a percentage, not a share."),
            (57.1, "Divide by the words that were said, not by those read."),
            (60, "That is the rate of errors, or else one edit is missing."),
        ],
        within=0.2,
    ),
    Function(
        [
            Case(
                (["s1", "s1", "s2", "s3", "s2"], 2),
                [0, 0, 1, 0, 1],
                "All the utterances of one speaker belong in the same fold.",
                [
                    ([0, 1, 0, 1, 0], "You dealt out utterances, so a speaker is in both training and test."),
                    ([0, 0, 1, 2, 1], "There are only `count` folds."),
                ],
            ),
            Case(
                (["s4", "s2", "s1", "s3"], 3),
                [0, 1, 0, 2],
                "Use `count`.",
                [([0, 1, 2, 0], "Sort the speakers first.")],
            ),
        ]
    ),
    Answer(
        "two standard errors, in points",
        {"paired": 0.516, "unpaired": 9.82},
        "Divide each standard deviation by the root of the number of speakers.",
        [({"paired": 0.471, "unpaired": 8.96}, "`np.std` needs `ddof=1` for a sample.")],
        within=0.02,
    ),
]
