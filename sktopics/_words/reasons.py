"""The reasons for which a `TextVectorizer` leaves a word out, and what each means to a reader."""

STOP_WORD = "stop word"
FILLER = "filler"
FUNCTION_WORD = "function word"
TOO_COMMON = "too common"
TOO_RARE = "too rare"
NO_ROOM = "no room"

EXPLANATIONS = {
    STOP_WORD: "your own stop words",
    FILLER: "fillers of speech",
    FUNCTION_WORD: "function words that tell little about these texts",
    TOO_COMMON: "in too many of the documents",
    TOO_RARE: "in too few documents",
    NO_ROOM: "beyond the largest number of words to keep",
}
