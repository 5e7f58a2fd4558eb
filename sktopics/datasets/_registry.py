"""The papers' corpora: where each file is, its checksum, and whom to credit."""

from typing import NamedTuple

HOST = "https://raw.githubusercontent.com/"

_OCTIS = "MIND-Lab/OCTIS/8f9a0ac5a12e3b72ecd77dcba4f181c77e4595f1/preprocessed_datasets/"
_S2WTM = "AdhyaSuman/S2WTM/dae4374e325fd60d54041a375afc4b4b52cf2cdc/preprocessed_datasets/"
_NSTM = "ethanhezhao/NeuralSinkhornTopicModel/610d1604d5467289028714ed0ce684dfb5ef8a7b/datasets/"
_BY_OCTIS = "; prepared for OCTIS by Terragni et al. 2021"
_BY_S2WTM = "; prepared by Adhya and Sanyal 2025"
_BY_NSTM = "; prepared by Zhao et al. 2021, with GloVe vectors by Pennington et al. 2014"


class Source(NamedTuple):
    """One pinned file. `checksum` is ``sha256:HEX``, or ``git:HEX`` for a Git blob's SHA-1."""

    path: str
    checksum: str
    size: int | None
    about: str
    credit: str
    terms: str = "no licence is known; ask the authors before any use beyond research"


CORPORA = {
    "20ng": Source(
        _OCTIS + "20NewsGroup/corpus.tsv",
        "git:39471c2aad975ca3c2ebc27382b14de04d106c80",
        None,
        "Posts to twenty newsgroups",
        "Lang 1995" + _BY_OCTIS,
    ),
    "bbc": Source(
        _OCTIS + "BBC_News/corpus.tsv",
        "sha256:f76c715babb4b1decbe0d929454d1f2fd902c67d118cecaf7fbf39f1b376c624",
        1881385,
        "BBC news articles",
        "Greene and Cunningham 2006" + _BY_OCTIS,
        "non-commercial research only",
    ),
    "m10": Source(
        _OCTIS + "M10/corpus.tsv",
        "sha256:9c891e2674a4d3bf80d6cfa56bbe877e56d3daa5e14b4779193230d205f2584a",
        472372,
        "Titles of scientific papers in ten fields",
        "Pan et al. 2016" + _BY_OCTIS,
    ),
    "dblp": Source(
        _OCTIS + "DBLP/corpus.tsv",
        "sha256:4f45f91db9795324d876317e9b8e63d4f792059c9291a0a1af1aecd82c98c883",
        2884437,
        "Titles of computer science papers",
        "Pan et al. 2016" + _BY_OCTIS,
    ),
    "search_snippets": Source(
        _S2WTM + "SearchSnippets/corpus.tsv",
        "sha256:a3e8af6bc8e3eb8e652e32586bc21644ad68b0f320535af13b67540dc8503472",
        1317528,
        "Snippets of web search results",
        "Phan et al. 2008" + _BY_S2WTM,
    ),
    "pascal": Source(
        _S2WTM + "Pascal_Flickr/corpus.tsv",
        "sha256:43a581d37e2eb0c8815438bb1c6884f871f00048e7d02a41a84ba2ba6473cd85",
        198330,
        "Captions of the Pascal Flickr photographs",
        "through Qiang et al. 2022" + _BY_S2WTM,
    ),
    "biomedical": Source(
        _S2WTM + "Bio/corpus.tsv",
        "sha256:e78f9b1a4b9778f15cf98c1129562a3844097b83fdfc8e9b98ea548a52b82b75",
        1249952,
        "Titles of biomedical papers",
        "Xu et al. 2017" + _BY_S2WTM,
    ),
    "web_snippets": Source(
        _NSTM + "Webs/data.mat",
        "sha256:0f8fcd8908380e88602d4ce61e632ef343119a0a86c8368ae240e33c81e9c6a6",
        3733360,
        "Snippets of web search results, as word counts",
        "Phan et al. 2008" + _BY_NSTM,
    ),
    "20ng_full": Source(
        _NSTM + "20News/data.mat",
        "git:00f2144399f88b4a3ce420208c7a578e3b098226",
        None,
        "Posts to twenty newsgroups, as word counts",
        "Lang 1995" + _BY_NSTM,
    ),
    "tagmynews": Source(
        _NSTM + "TMN/data.mat",
        "git:b061cf7c819a21b27f88f08204b943cf0b9c4589",
        None,
        "Short news items, as word counts",
        "Vitale et al. 2012" + _BY_NSTM,
    ),
}
