"""For each exercise: the right answer, and what to say about common mistakes."""

from chavf_lib.exercises.kinds import Answer, Case, Function

EXERCISES: dict[str, Answer | Function] = {
    "0.1": Answer(
        "a number",
        100,
        "Count the pixels of both crops, and divide by the length of an observation.",
        [(50, "That is the gray crop alone."), (0.01, "That is the ratio the other way round.")],
    ),
    "0.2": Function(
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
    "0.3": Answer(
        "for each delay, the word that is read",
        {0: "pop", 1: "pop", 2: "hum", 3: "hum"},
        "Square each frame's difference before adding them up, and take the word with the smaller sum.",
    ),
    "1.1": Answer(
        "two depths in millimetres, to the nearest one",
        (630.7, 2107.3),
        "Put each end of the range into z = f b / d.",
        [
            ((2107.3, 630.7), "The other way round: a near point jumps further."),
            ((0.6, 2.1), "Give millimetres, not metres."),
        ],
        within=1,
    ),
    "1.2": Function(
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
    "1.3": Answer(
        "for each surface, the number of motions that ICP can find",
        {"plane": 3, "cylinder": 4, "sphere": 3, "pebble": 6},
        "The matrix has a row for each point and six columns. Which motions slide the surface along itself?",
        [({"plane": 3, "cylinder": 2, "sphere": 3, "pebble": 0}, "Those are the motions that are lost.")],
    ),
    "2.1": Answer(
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
    "2.2": Function(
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
    "2.3": Answer(
        "for each change, the set of the names of the features that do not notice it",
        {
            "brighter": {"dynamic_dct", "lbp_top"},
            "more contrast": {"lbp_top"},
            "mirrored": {"dct", "dynamic_dct"},
        },
        "Compare each feature of the changed video with that of the original, and allow 0.01 for rounding.",
    ),
    "3.1": Answer(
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
    "3.2": Function(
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
    "3.3": Answer(
        "for each penalty, the number of words that are read",
        {0: 4, 5: 2, 100: 1},
        "Pass `penalty=` to `hmm.decode`, and take the length of its `words`.",
        [({0: 4, 5: 4, 100: 4}, "The penalty did not reach the decoder.")],
    ),
    "4.1": Answer(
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
    "4.2": Function(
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
    "4.3": Answer(
        "for each number of bins, two estimates in bits",
        {2: (0.374, 0.027), 10: (0.636, 0.098), 250: (1.37, 1.159)},
        "Fit `feature` to `true`, then to `shuffled`, and take `relevance_[0]`.",
        within=0.01,
    ),
    "5.1": Answer(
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
    "5.2": Function(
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
    "5.3": Answer(
        "two standard errors, in points",
        {"paired": 0.516, "unpaired": 9.82},
        "Divide each standard deviation by the root of the number of speakers.",
        [({"paired": 0.471, "unpaired": 8.96}, "`np.std` needs `ddof=1` for a sample.")],
        within=0.02,
    ),
    "6.1": Answer(
        "a number of bits",
        0.7,
        "Take the penalty of Eq. 4 from the column's information.",
        [
            (0.3, "The penalty is a mean, not a sum."),
            (0.4, "mRMR takes the mean; it is CMI that takes a largest."),
            (0.9, "That is MMI's score."),
            (0.6, "A column that shares nothing counts in the mean too."),
        ],
    ),
    "6.2": Function(
        [
            Case(
                ([0, 2, 4, 6], [0, 0, 1, 1]),
                4,
                "The variances between and within must add up to the variance of all the values.",
                [
                    (0.25, "The ratio is upside down."),
                    (0.8, "Divide by the variance within the classes, not by the whole."),
                    (2, "Use variances, not standard deviations."),
                ],
            ),
            Case(
                ([0, 2, 7], [0, 0, 1]),
                12,
                "A class counts by its number of frames.",
                [(18, "A class with more frames must count for more.")],
            ),
        ]
    ),
    "6.3": Answer(
        "for each number of columns, the shares that are right in training and in the test",
        {2: (0.84, 0.848), 20: (0.92, 0.784), 90: (1, 0.566)},
        "Fit on the rows `[:100]` only, and test on the rows `[100:]`.",
        within=0.011,
    ),
    "7.1": Answer(
        "a weight from 0 to 1",
        0.3,
        "Find by how much each stream prefers its word, and balance the two margins.",
        [
            (0.7, "That is the weight of the second stream."),
            (0.5, "The first stream is surer, so it needs less than half."),
        ],
    ),
    "7.2": Function(
        [
            Case(
                ([0.9, 0.1], [0.5, 0.5], 0.5),
                [0.75, 0.25],
                "A weight on a logarithm is a power.",
                [
                    (
                        [0.7, 0.3],
                        "You took the mean of the probabilities. Eq. 8 takes that of their logarithms.",
                    ),
                    ([0.671, 0.224], "Scale them to add up to 1."),
                    ([0.9, 0.1], "Raise each stream to its weight."),
                ],
            ),
            Case(
                ([0.2, 0.3, 0.5], [0.6, 0.3, 0.1], 1),
                [0.2, 0.3, 0.5],
                "The second stream has 1 - weight.",
                [([0.6, 0.3, 0.1], "The weight belongs to the first stream.")],
            ),
        ]
    ),
    "7.3": Answer(
        "two mean accuracies, in percent",
        {"chosen on test": 75.4, "chosen on held-out": 70},
        "Choose a column in each row, and always report that column of `test`.",
        [
            (
                {"chosen on test": 75.4, "chosen on held-out": 75.4},
                "Choose by `held_out`, but report the score in `test`.",
            )
        ],
        within=0.3,
    ),
    "8.1": Answer(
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
    "8.2": Function(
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
    "8.3": Answer(
        "for each number of segments, the margin",
        {1: 0, 2: 0.471, 3: 0.259, 12: 0},
        "`np.linalg.norm` of the difference of two pools is their distance.",
        [
            ({1: 0, 2: -0.471, 3: -0.259, 12: 0}, "The sign is the other way round."),
            ({1: 0, 2: 0.222, 3: 0.25, 12: 0}, "Those are from squared distances."),
        ],
    ),
    "9.1": Answer(
        "a standard deviation",
        0.06,
        "Go from the root mean square to a power, apply the SNR, and go back.",
        [
            (0.006, "The factor of 100 is between powers, which are squares."),
            (0.0036, "That is the variance."),
            (0.03, "Decibels are logarithms, not a plain ratio."),
            (6, "At a positive SNR, the noise is the weaker."),
        ],
        within=0.001,
    ),
    "9.2": Function(
        [
            Case(
                ([10, -10, 10, -10], [11, -9, 9, -11]),
                20,
                "The noise is the difference of the two sounds.",
                [
                    (10, "Square the samples to get a power."),
                    (40, "With powers the factor is 10, not 20."),
                    (46.052, "Use `np.log10`."),
                    (-20, "The speech goes on top."),
                    (20.043, "The speech's power is that of the clean sound."),
                ],
            ),
            Case(([3, 4], [4, 5]), 10.969, "A power is a mean square, not a variance."),
        ]
    ),
    "9.3": Answer(
        "for each weight, its worst regret in points",
        {0.0: 28, 0.2: 10, 0.5: 25, 1.0: 58},
        "Find the best accuracy at each level of noise first.",
        [
            (
                {0.0: 0, 0.2: 22, 0.5: 51, 1.0: 86},
                "Compare a weight with the other weights at one level, not with itself at other levels.",
            )
        ],
    ),
    "10.1": Answer(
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
    "10.2": Function(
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
    "10.3": Answer(
        "for each picture, two shares",
        {"level line": (0, 0), "slanting line": (0.75, 0.75), "dot": (0.216, 0.188)},
        "Add up the squares of the three regions, and divide by the sum of the picture's squares.",
        within=0.01,
    ),
    "11.1": Answer(
        "a number of alignments",
        5,
        "Draw the grid of 2 by 3 cells. A path goes right, up or diagonally, from one corner to the other.",
        [(3, "A path may also take a diagonal step."), (6, "That is the number of cells.")],
    ),
    "11.2": Function(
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
    "11.3": Answer(
        "two ratios",
        {"counts": 25.0, "roots": 1.0},
        "Divide the variance of the common bin by that of the rare one.",
        [({"counts": 0.04, "roots": 1.0}, "The common bin belongs on top.")],
        within=0.6,
    ),
    "12.1": Answer(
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
    "12.2": Function(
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
    "12.3": Answer(
        "for each order of filming, the share that is read rightly",
        {"phrase by phrase": 0.889, "round the list": 0},
        "Find each clip's nearest other clip, and compare their phrases.",
        [({"phrase by phrase": 1, "round the list": 1}, "A clip must not be its own nearest neighbour.")],
    ),
}
