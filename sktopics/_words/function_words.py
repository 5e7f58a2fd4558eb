"""List the words of grammar and of politeness, which name no subject, by language.

General stop lists also hold nouns and verbs, such as "bill", "trabajo" and "état". These lists have
only articles, pronouns, prepositions, conjunctions, auxiliary verbs, a few adverbs, and greetings.
Outside English a word also matches by its lemma, so a verb needs only its infinitive. The words
that negate are in `negation.py`.
"""

FUNCTION_WORDS = {
    "de": (
        "ab aber alle allem allen aller alles als also am an andere auch auf aus bei beide beim "
        "bereits bin bis bitte da dabei dadurch dafür daher damit danach danke dann daran darauf "
        "darum das dass davon dazu daß dein dem den denn der deren des deshalb dessen dich die "
        "dies diese diesem diesen dieser dieses dir doch dort du durch dürfen eben eigentlich ein "
        "eine einem einen einer eines einige einmal er es etwa etwas euch euer für ganz gar gegen "
        "haben hallo hat hier hin hinter ich ihm ihn ihnen ihr ihre im immer in ins ist ja jede "
        "jeder jedoch jene jetzt kann können mal man manche mehr mein meine mich mir mit muss "
        "möchten müssen nach neben nein noch nun nur ob obwohl oder schon sehr sein seine seit "
        "selbst sich sie sind so solche sollen sondern sonst sowie um und uns unser unter viel "
        "viele vom von vor wann war warum was wegen weil welche welcher wem wen wenn wer werden "
        "wie wieder wieso will wir wird wirklich wo wollen wurde während zu zum zur zwar zwischen "
        "über"
    ),
    "el": (
        "ένα ένας έχω ή ήταν όλα όλος όμως όπου όπως όταν ότι ακόμα ακόμη αλλά αν από αυτά αυτή "
        "αυτό αυτός για γιατί εγώ εδώ εκεί εκείνος εμείς ενώ επίσης επειδή εσείς εσύ είμαι είναι η "
        "θα κάθε κάτι και κατά κι μία μας με μετά μια μου μόνο μέχρι να ναι ο οι οποίος πιο πολύ "
        "που πού πριν προς πως πώς σας σε σου στα στη στην στις στο στον στους τα τη την της τι "
        "τις το τον του τους των τώρα ως"
    ),
    "en": (
        "a about above according across actually after again against al all almost along already "
        "also although always am among amongst an and another any anybody anyhow anyone anything "
        "anyway anywhere are around as at be because been before behind being below beside besides "
        "between beyond both but by can co com could dear did do does doing done during each edu "
        "eg either else elsewhere enough et etc even ever every everybody everyone everything "
        "everywhere except few for from further had has have having he hello hence her here hers "
        "herself hey hi him himself his how however http https i ie if im in inc indeed into is it "
        "its itself ive just least less ll ltd many may maybe me meanwhile might mine more "
        "moreover most mostly mr mrs much must my myself namely nevertheless now of often on once "
        "one only onto or other others otherwise ought our ours ourselves over own per perhaps "
        "please quite rather re rt same several shall she should since so some somebody somehow "
        "someone something sometimes somewhat somewhere st still such th than thank thanks that "
        "thats the their theirs them themselves then there thereby therefore theres these they "
        "this those though through throughout thru thus till to together too toward towards under "
        "unless until upon us ve very via was we well were what whatever whats when whenever where "
        "whereas wherever whether which whichever while who whoever whom whose why will with "
        "within would www yes yet you your youre yours yourself yourselves two three four five six "
        "seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty hundred"
    ),
    "es": (
        "a además ahora ahí al algo alguien alguno algún allí ambos ante antes aquel aquí así "
        "aunque aún bastante cada casi como con contra cual cualquier cuando cuanto cuál cuándo "
        "cuánto cómo de deber decir del demasiado demás dentro desde después donde dos durante "
        "dónde e el ella ellas ellos en entonces entre era es esa ese eso esta estar este esto "
        "está están favor fue gracias ha haber hacer hacia han hasta hay he hola incluso ir la las "
        "le les lo los luego me mi mientras mis mismo mucho muy más menos mí mío nada nadie nos "
        "nosotros nuestro o os otro para pero poco poder por porque pues que quien quién qué se "
        "según ser si siempre sido sino sobre solo son su sus suyo sí sólo tal también tan tanto "
        "te tener ti todavía todo tras tu tus tú u un una uno unos usted ustedes vosotros vuestro "
        "y ya yo él"
    ),
    "fr": (
        "a afin ai ainsi aller alors après assez au aussi autre aux avant avec avoir beaucoup "
        "bonjour car ce ceci cela celle celui cependant ces cet cette ceux chaque chez comme "
        "comment contre dans de depuis des deux devoir dire donc dont du dès déjà elle elles en "
        "encore entre est et eux faire falloir ici il ils je jusque la laquelle le lequel les leur "
        "leurs lors lorsque lui là ma mais malgré me merci mes moi moins mon même nos notre nous "
        "on ont ou oui où par parce pendant peu plus plusieurs pour pourquoi pouvoir puis quand "
        "que quel quelle quelque qui quoi rien sa se selon ses si soi son sont sous suis sur ta "
        "tant te tel tes toi ton toujours tous tout toute trop très tu un une vers voici voilà "
        "vos votre vous vraiment y à ça été être"
    ),
    "it": (
        "a abbastanza ad agli ai al alcuni alla alle allo allora altro anche ancora avere che chi "
        "ci ciao ciò come con contro cosa così cui da dagli dai dal dalla dalle davvero degli dei "
        "del della delle dello di dire dopo dove dovere due durante e ed era essere fare fino fra "
        "già gli grazie ha hanno ho i il in invece io la le lei li lo loro lui là lì ma me meno "
        "mentre mi mia miei mio molto ne negli nei nel nella nelle nello niente noi nostro nulla o "
        "ogni oppure per perché però più poco poi potere proprio pure qua qualche qualcosa "
        "qualcuno quale quando quanto quasi quel quella quello questa questo qui quindi se sempre "
        "si sia solo sono sopra sotto stare stata stesso su sua sui sul sulla sulle suo sì tanto "
        "te ti tra troppo tu tua tuo tutti tutto un una uno verso vi voi vostro è"
    ),
    "nl": (
        "aan af al alle alleen alles als altijd ander andere bedankt ben bij daar daarom dan dat "
        "de deze die dit doen door dus echt een eens elk elke en er erg even gaan geweest haar had "
        "hallo hebben heeft heel hem hen het hier hij hoe hun iemand iets ik in is ja je jij jou "
        "jouw jullie kan kunnen maar me meer men met mij mijn moeten mogen na naar nee niets nog "
        "nu of om omdat onder ons onze ook op over reeds sinds te tegen terwijl tijdens toch toen "
        "tot tussen u uit uw van veel via voor waar waarom wanneer want waren was wat we weer wel "
        "welke werd wie wij willen worden wordt zal ze zeer zelf zich zij zijn zo zoals zou zullen"
    ),
    "pt": (
        "a agora ainda algo algum alguém ali além antes ao aos apenas após aquele aqui aquilo as "
        "assim até bastante cada com como contra da das de dela dele demais depois desde desse "
        "deste dever dizer do dois dos durante e ela elas ele eles em embora enquanto entre então "
        "era essa esse esta estar este está eu favor fazer foi haver há ir isso isto já lhe lá "
        "mais mas me menos mesmo meu mim minha muito na nada nas nesse neste ninguém no nos nosso "
        "num numa nós o obrigada obrigado olá onde os ou outro para pela pelo poder pois por "
        "porque porém pouco pra qual qualquer quando quanto quase que quem se sempre ser seu sim "
        "sob sobre sua são só tal também tanto te tem ter teu todo tu tudo tão um uma você vocês à "
        "às é"
    ),
}

# Function words that are also nouns, and so may be the subject of a corpus. Each is a term of its
# own, and no form of another.
HOMOGRAPHS = {
    "de": "mal sein",
    "en": "being can may might mine us well will",
    "es": "deber deberes era estado poder ser sobre",
    "fr": "allée car devoir devoirs fait pouvoir son ton été",
    "it": "dovere era fatto potere stati stato",
    "nl": "haar was weer",
    "pt": "dever era estado poder ser",
}

# These English words say more than grammar does, but seldom name a subject unless they are part of
# a phrase, such as "top up" or "go through".
LIGHT_WORDS = (
    "become come down get go know let like make next off out put really say see seem take "
    "thing think up"
)

# The sounds and nods of speech. None of them is a common word in another language, except "um" in
# German and Portuguese, where it is a function word.
FILLERS = (
    "ah aha ahh erm hm hmm hmmm huh mhm mm-hmm mmm oh ok okay uh uh-huh uhh uhm um umm yeah yep "
    "yup äh ähm euh ehm"
)

# The Chinese list of `stop_words` has only single characters, which ICU joins into these words.
CHINESE_FUNCTION_WORDS = (
    "我们 你们 他们 她们 它们 我的 你的 他的 自己 这个 那个 这些 那些 这样 那样 这么 那么 这种 "
    "这里 这是 什么 怎么 一个 一些 一下 没有 不是 就是 还是 也是 都是 还有 但是 不过 可是 因为 "
    "所以 如果 而且 虽然 然后 或者 以及 可以 已经 的话 对 就 都 还 呢 吗 啊 会 能 要 没 说 里 中"
)
