"""What a set of transcripts says about the task: whole phrases or single words, and in what order."""

from collections import Counter
from collections.abc import Sequence

from chavf_lib.hmm.grammar import Grammar


def are_phrases(texts: Sequence[tuple[str, ...]]) -> bool:
    """Tell whether texts are best recognised as whole phrases, and not word by word.

    Parameters
    ----------
    texts : sequence of tuple of str
        The words of each utterance.

    Returns
    -------
    bool
        True if every text is one word; or if most texts are said again as a whole, and most words belong
        to only one text.

    Examples
    --------
    >>> are_phrases(2 * [("thank", "you"), ("see", "you")]), are_phrases(2 * [("one", "two"), ("two", "one")])
    (True, False)
    """
    counts = Counter(texts)
    uses = Counter(word for text in counts for word in set(text))
    repeated, own = sum(n for n in counts.values() if n > 1), sum(n == 1 for n in uses.values())
    return all(len(text) == 1 for text in counts) or (2 * repeated > len(texts) and 2 * own > len(uses))


def grammar_of(texts: Sequence[tuple[str, ...]]) -> Grammar:
    """Choose a grammar that allows all of some texts.

    Parameters
    ----------
    texts : sequence of tuple of str
        The words of each utterance.

    Returns
    -------
    Grammar
        One word for each slot, if the texts are equally long and no word changes its place; otherwise any
        of the words in any order. A word's slot thus shows in any training clip that has the word.

    Examples
    --------
    >>> grammar_of([("bin", "red"), ("lay", "blue")]).loops, grammar_of([("oh", "two"), ("two",)]).loops
    (False, True)
    """
    words = {word for text in texts for word in text}
    slots = [sorted(set(column)) for column in zip(*texts, strict=False)]
    fixed = len(set(map(len, texts))) == 1 and sum(map(len, slots)) == len(words)
    return Grammar.slots(slots) if fixed else Grammar.loop(words)
