"""List the papers' corpora: where each file is, its checksum, and whom to credit."""

from typing import NamedTuple

HOST = "https://raw.githubusercontent.com/"

# Each folder is pinned to a commit, so that its files cannot change.
_OCTIS_FOLDER = "MIND-Lab/OCTIS/8f9a0ac5a12e3b72ecd77dcba4f181c77e4595f1/preprocessed_datasets/"
_S2WTM_FOLDER = "AdhyaSuman/S2WTM/dae4374e325fd60d54041a375afc4b4b52cf2cdc/preprocessed_datasets/"
_NSTM_FOLDER = (
    "ethanhezhao/NeuralSinkhornTopicModel/610d1604d5467289028714ed0ce684dfb5ef8a7b/datasets/"
)

_PREPARED_BY_OCTIS = "; prepared for OCTIS by Terragni et al. 2021"
_PREPARED_BY_S2WTM = "; prepared by Adhya and Sanyal 2025"
_PREPARED_BY_NSTM = "; prepared by Zhao et al. 2021, with GloVe vectors by Pennington et al. 2014"


class CorpusFile(NamedTuple):
    """The one file that holds a corpus.

    Attributes
    ----------
    path : str
        Its address below `HOST`.
    checksum : str
        ``sha256:HEX``, or ``git:HEX`` for the SHA-1 by which Git names it as a blob.
    size : int or None
        Its number of bytes, if that is known.
    about, credit, terms : str
        What it holds, who made it, and how it may be used. They go into the corpus's ``DESCR``.
    """

    path: str
    checksum: str
    size: int | None
    about: str
    credit: str
    terms: str = "no licence is known; ask the authors before any use beyond research"


CORPORA = {
    "20ng": CorpusFile(
        path=_OCTIS_FOLDER + "20NewsGroup/corpus.tsv",
        checksum="git:39471c2aad975ca3c2ebc27382b14de04d106c80",
        size=None,
        about="Posts to twenty newsgroups",
        credit="Lang 1995" + _PREPARED_BY_OCTIS,
    ),
    "bbc": CorpusFile(
        path=_OCTIS_FOLDER + "BBC_News/corpus.tsv",
        checksum="sha256:f76c715babb4b1decbe0d929454d1f2fd902c67d118cecaf7fbf39f1b376c624",
        size=1881385,
        about="BBC news articles",
        credit="Greene and Cunningham 2006" + _PREPARED_BY_OCTIS,
        terms="non-commercial research only",
    ),
    "m10": CorpusFile(
        path=_OCTIS_FOLDER + "M10/corpus.tsv",
        checksum="sha256:9c891e2674a4d3bf80d6cfa56bbe877e56d3daa5e14b4779193230d205f2584a",
        size=472372,
        about="Titles of scientific papers in ten fields",
        credit="Pan et al. 2016" + _PREPARED_BY_OCTIS,
    ),
    "dblp": CorpusFile(
        path=_OCTIS_FOLDER + "DBLP/corpus.tsv",
        checksum="sha256:4f45f91db9795324d876317e9b8e63d4f792059c9291a0a1af1aecd82c98c883",
        size=2884437,
        about="Titles of computer science papers",
        credit="Pan et al. 2016" + _PREPARED_BY_OCTIS,
    ),
    "search_snippets": CorpusFile(
        path=_S2WTM_FOLDER + "SearchSnippets/corpus.tsv",
        checksum="sha256:a3e8af6bc8e3eb8e652e32586bc21644ad68b0f320535af13b67540dc8503472",
        size=1317528,
        about="Snippets of web search results",
        credit="Phan et al. 2008" + _PREPARED_BY_S2WTM,
    ),
    "pascal": CorpusFile(
        path=_S2WTM_FOLDER + "Pascal_Flickr/corpus.tsv",
        checksum="sha256:43a581d37e2eb0c8815438bb1c6884f871f00048e7d02a41a84ba2ba6473cd85",
        size=198330,
        about="Captions of the Pascal Flickr photographs",
        credit="through Qiang et al. 2022" + _PREPARED_BY_S2WTM,
    ),
    "biomedical": CorpusFile(
        path=_S2WTM_FOLDER + "Bio/corpus.tsv",
        checksum="sha256:e78f9b1a4b9778f15cf98c1129562a3844097b83fdfc8e9b98ea548a52b82b75",
        size=1249952,
        about="Titles of biomedical papers",
        credit="Xu et al. 2017" + _PREPARED_BY_S2WTM,
    ),
    "web_snippets": CorpusFile(
        path=_NSTM_FOLDER + "Webs/data.mat",
        checksum="sha256:0f8fcd8908380e88602d4ce61e632ef343119a0a86c8368ae240e33c81e9c6a6",
        size=3733360,
        about="Snippets of web search results, as word counts",
        credit="Phan et al. 2008" + _PREPARED_BY_NSTM,
    ),
    "20ng_full": CorpusFile(
        path=_NSTM_FOLDER + "20News/data.mat",
        checksum="git:00f2144399f88b4a3ce420208c7a578e3b098226",
        size=None,
        about="Posts to twenty newsgroups, as word counts",
        credit="Lang 1995" + _PREPARED_BY_NSTM,
    ),
    "tagmynews": CorpusFile(
        path=_NSTM_FOLDER + "TMN/data.mat",
        checksum="git:b061cf7c819a21b27f88f08204b943cf0b9c4589",
        size=None,
        about="Short news items, as word counts",
        credit="Vitale et al. 2012" + _PREPARED_BY_NSTM,
    ),
}
