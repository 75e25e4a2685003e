"""The figures and examples of Sasazawa, Morishita, Ozaki, Imaichi and Sogawa (2023), arXiv 2304.09516."""

CITATION = 'Sasazawa et al. (2023), "Controlling keywords and their positions in text generation", arXiv 2304.09516'
RUNS = 3

# Table 1: Include and Pos, by corpus, then by condition and number of keywords.
CONTROL = {
    "cnndm": {
        ("none", 1): (27.5, 8.3),
        ("keyword", 1): (71.3, 18.7),
        ("len", 1): (72.7, 20.4),
        ("pos", 1): (80.8, 47.0),
        ("pos+len", 1): (85.8, 48.8),
        ("keyword", 2): (52.4, 5.1),
        ("pos+len", 2): (75.9, 28.6),
        ("keyword", 3): (39.1, 2.0),
        ("pos+len", 3): (70.6, 21.8),
    },
    "xsum": {
        ("none", 1): (23.4, 9.4),
        ("keyword", 1): (86.4, 28.7),
        ("len", 1): (85.8, 30.8),
        ("pos", 1): (92.1, 63.0),
        ("pos+len", 1): (91.8, 64.1),
        ("keyword", 2): (74.1, 14.1),
        ("pos+len", 2): (85.9, 46.4),
        ("keyword", 3): (62.5, 9.8),
        ("pos+len", 3): (80.5, 37.3),
    },
    "stories": {
        ("none", 1): (0.5, 0.1),
        ("keyword", 1): (53.0, 14.3),
        ("len", 1): (50.9, 13.5),
        ("pos", 1): (57.2, 27.4),
        ("pos+len", 1): (58.8, 29.1),
        ("keyword", 2): (22.9, 1.6),
        ("pos+len", 2): (31.1, 7.9),
        ("keyword", 3): (9.2, 0.3),
        ("pos+len", 3): (15.5, 2.2),
    },
}

# Table 2: by corpus and condition, then by outcome, for each target tenth.
BREAKDOWN = {
    ("cnndm", "keyword"): {"correct": (52.6, 23.8, 14.5, 9.5, 9.5, 9.1, 8.7, 11.8, 12.7, 15.6)},
    ("cnndm", "pos+len"): {
        "correct": (84.0, 57.9, 49.1, 41.4, 36.0, 36.2, 33.7, 36.0, 46.2, 47.9),
        "near": (8.1, 27.5, 31.9, 34.4, 36.1, 34.1, 35.5, 34.3, 23.3, 8.9),
        "far": (3.2, 5.3, 8.3, 12.8, 15.1, 15.5, 15.1, 11.4, 6.7, 10.9),
        "absent": (4.7, 9.4, 10.7, 11.4, 12.8, 14.1, 15.7, 18.4, 23.7, 32.4),
    },
}

# Table 3: ROUGE-1, -2 and -L with the keywords removed, by corpus and condition.
ROUGE = {
    ("cnndm", "none"): (43.6, 20.6, 40.5),
    ("cnndm", "keyword"): (44.4, 21.4, 41.3),
    ("cnndm", "len"): (45.7, 22.1, 42.5),
    ("cnndm", "pos"): (44.9, 21.9, 41.8),
    ("cnndm", "pos+len"): (46.4, 22.8, 43.2),
    ("xsum", "none"): (44.3, 21.1, 36.5),
    ("xsum", "keyword"): (45.9, 22.7, 38.4),
    ("xsum", "len"): (47.0, 23.5, 39.3),
    ("xsum", "pos"): (46.7, 23.6, 40.2),
    ("xsum", "pos+len"): (47.8, 24.5, 41.2),
}

# The keywords and positions of Tables 4 and 5.
CASES = {
    "cnndm": (
        ["true miracle dog@0"],
        ["true miracle dog@40"],
        ["true miracle dog@90"],
        ["hit by@40", "bully breed mix@60"],
        ["hit by@10", "bully breed mix@0"],
        ["buried in@80"],
        ["whacked@70"],
    ),
    "stories": (
        ["dealership@0"],
        ["dealership@30"],
        ["dealership@80"],
        ["drive to work@50", "saved enough@70"],
        ["drive to work@20", "saved enough@0"],
        ["began saving money@90"],
        ["local@0", "Bob@40", "enough@60"],
    ),
}
CASE_ARTICLE_HOLDS = "true miracle dog"
