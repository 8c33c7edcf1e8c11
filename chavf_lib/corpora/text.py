"""The words of a text, however it was typed."""

import re
import unicodedata

APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))


def words_of(text: str) -> tuple[str, ...]:
    """Split a text in any script into lower-case words.

    Parameters
    ----------
    text : str
        Spaces and punctuation part its words, except for an apostrophe inside a word.

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> words_of("I'm SORRY: 'Good-bye!'")
    ("i'm", 'sorry', 'good', 'bye')
    """
    plain = unicodedata.normalize("NFKC", text.translate(APOSTROPHES)).lower()
    kinds = ((sign, unicodedata.category(sign)) for sign in plain)
    kept = "".join(sign if kind[0] in "LMN" or sign == "'" else " " for sign, kind in kinds if kind != "Cf")
    return tuple(filter(None, (word.strip("'") for word in kept.split())))


def has_lost_letters(text: str) -> bool:
    """Whether a text has a ``?`` where no question can end, as Excel writes for a letter that it cannot save.

    That is at the start, before a Latin letter, or as a word of its own that is long or is in mid-sentence.

    Examples
    --------
    >>> [has_lost_letters(text) for text in ("dzi?kuj?", "say ???", "How are you? Well.", "Et toi ?")]
    [True, True, False, False]
    """
    return bool(re.search(r"^\W*\?|\?[0-9A-Za-zÀ-ÿ]|\s\?\?|\s\?\s+[a-z?]", text))
