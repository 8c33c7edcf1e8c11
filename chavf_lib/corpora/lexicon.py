"""Pronouncing dictionaries in CMU format."""

import re
from pathlib import Path

from chavf_lib.corpora.corpus import Corpus
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Lexicon

OWN = Path(__file__).with_name("lexicons")


def read_lexicon(path: Path) -> dict[str, tuple[str, ...]]:
    """Read a pronouncing dictionary in CMU format.

    Parameters
    ----------
    path : Path
        A text file with lines such as ``NINE  N AY1 N``.

    Returns
    -------
    dict of str to tuple of str
        The first pronunciation of each word, without stress. Words are in lower case, and phones in upper.

    Examples
    --------
    >>> read_lexicon(OWN / "digits.dict")["nine"]
    ('N', 'AY', 'N')
    """
    entries: dict[str, tuple[str, ...]] = {}
    text = path.read_text("utf-8-sig", errors="replace").replace("\u2019", "'")  # CMU's own has Latin-1 in it
    if "\0" in text:
        raise ChavfError(f"{path} cannot be read: save it as plain text in UTF-8")
    for number, line in enumerate(text.splitlines(), 1):
        if fields := re.sub(r"^\s*(;;;|#+(\s|$)).*|\s#.*", "", line).split():
            word, phones = re.sub(r"\(\d+\)$", "", fields[0].lower()), " ".join(fields[1:]).upper()
            if not re.fullmatch(r"([A-Z]+[012]?( |$))+", phones):
                raise ChavfError(f"{path}, line {number}: write a word and its phones, as in 'NINE  N AY1 N'")
            entries.setdefault(word, tuple(re.findall("[A-Z]+", phones)))
    if not entries:
        raise ChavfError(f"{path} holds no words")
    return entries


def lexicon_of(corpus: Corpus) -> Lexicon:
    """Spell a corpus's words and phrases in phones, as far as the user's dictionary or chavf's own can."""
    own = [OWN / f"{name}.dict" for name in ("digits", "phrases", corpus.entry.name)]
    known: dict[str, tuple[str, ...]] = {}
    for path in [*filter(Path.exists, own), *([Path(corpus.lexicon)] if corpus.lexicon else [])]:
        known |= read_lexicon(path)
    spelt = [text for text in sorted(corpus.grammar.words) if known.keys() >= set(text.split())]
    return Lexicon({text: tuple(phone for word in text.split() for phone in known[word]) for text in spelt})
