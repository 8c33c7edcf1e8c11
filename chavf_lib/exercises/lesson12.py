from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES = [
    Answer(
        "a whole number",
        54,
        "A fold tests one repetition of every phrase.",
        [
            (6, "That is how many it is tested on."),
            (60, "The test clips must stay out of training."),
            (50, "A fold holds out a repetition, not a phrase."),
            (48, "There are as many folds as repetitions, not five."),
        ],
    ),
    Function(
        [
            Case(
                ("s1_thank-you_03.mp4",),
                ("s1_thank-you_03.mp4", "s1", "thank you"),
                "Split the name at its underscores.",
                [
                    (
                        ("s1_thank-you_03.mp4", "s1", "thank-you"),
                        "The words of the text need spaces between them.",
                    ),
                    (("s1_thank-you_03", "s1", "thank you"), "The video is the file's whole name."),
                ],
            ),
            Case(
                ("s12_how-are-you_7.mov",),
                ("s12_how-are-you_7.mov", "s12", "how are you"),
                "Do not count on the length of any part.",
            ),
        ]
    ),
    Answer(
        "for each order of filming, the share that is read rightly",
        {"phrase by phrase": 0.889, "round the list": 0},
        "Find each clip's nearest other clip, and compare their phrases.",
        [({"phrase by phrase": 1, "round the list": 1}, "A clip must not be its own nearest neighbour.")],
    ),
]
