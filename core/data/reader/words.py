"""What the names of columns hint at. Each pattern is sought in a name in lower case, with its words apart."""

WEEK = r"week|\bwk|semana|semaine|woche|\b(kw|se|ew)\b"
MONTH = r"month|\b(mes|mês|mois|monat)\b"
QUARTER = r"quarter|qtr|trimestre|quartal"
YEAR = r"year|\b(yr|ano|año|anno|année|annee|jahr)\b"
DAY = r"^(day|dia|día|jour|tag)$"
SEASON = r"season|saison|temporada|fiscal|\bfy\b"
TIME = rf"date|time|period|fecha|\bdata\b|datum|{WEEK}|{MONTH}|{YEAR}"
ONLY_TIME = r"^((mmwr|epi|iso|calendar|season) ?)?(date|year|quarter|month|week|day)( ?(no|num|number|of year))?$"
START = r"\b(start|begin|commenc)|weekstart|\bweek of\b|\bw/c\b"
END = r"\bend(s|ed|ing)?\b|weekend|enddate|\bw/e\b"
VERSION = r"\bas ?of\b|\b(issued?|version|vintage|revision|release|snapshot)\b"
REPORTED = r"\b(report|publi|updat|extract|download)"  # a version only beside the dates that it restates
DELAY = r"\b(delay|lag)\b"
BIRTH = r"(date|day|year) of birth|birth ?(date|day|year)|\bdob\b"

# An area holds many people. Any other place may be one person's home.
AREA = (
    r"\b(state(?!ment)|(sub)?region|(sub)?count(r?y|ies)|provin|district|city|town|munic|jurisd|borough|parish|territor"
    r"|fips|zip|canton|departe?ment|commune|estado|pays|pa[ií]s\b|adm(in)? ?\d)|land\b|kreis"
)
AREA_IN_A_NAME = r"\b(state|region|county|province|district|borough|parish|ward|zone|municipality)\b|kreis\b"
PLACE = rf"{AREA}|\b(locat|locali|area|place|geo(\b|graph|code|id)|site|zone)"
KIND = r"\b(type|level|kind|resolution)\b"
CODE = r"(code|fips|zip|iso ?\d?|\bu?id|abbr\w*)$"

_NUMBER = r"(id|no|nr|num|number|#)"
CASE_ID = rf"\b(case|patient|record|person|subject) ?{_NUMBER} ?$"
ID = rf"^u?id\b|\bu?id$|\w {_NUMBER}$"
PERSON = r"^(case|name|index case)$|\b(contact|parent|guardian|mother|father|doctor)( name)?$"
PERSONAL = (
    rf"{CASE_ID}|{BIRTH}|address|street|phone|e-?mail|surname|\b(first|last|full|family|given|patient) ?name"
    rf"|\b(household|family)( ?{_NUMBER}| name)?$|^(patient|person|subject|client|participant)$"
)
AGE = r"\b(age|edad|idade|alter|âge)( \(?(in )?years\)?)?$"
AGES = r"\b(age|edad|idade|alter|âge)"
UNHEADED = r"^(column|unnamed:) \d+$"
GROUP = rf"{AGES}|\b(sex[eo]?|gender|geschlecht|race|ethnicity|outcome)\b"
ROW_NUMBER = r"^(column 1|unnamed: 0|index|v1|x|no|row|#)$"
DESCRIPTION = (
    rf"^(lat(itude)?|lon(g|gitude)? ?)$|\b(u?id|weight|code|fips|zip)$|{AGE}"
    rf"|\bpop(ulation)?\b|{ONLY_TIME}|{DELAY}"
)

RATE = (
    r"\brates?\b|(tion|ence|ity|case)rate|%|percent|pct|\bprop(ortion)?\b|\b(ratio|share|taxa|tasa|taux)\b"
    r"|\bper\b(?! (day|week|month|year)$)|100 ?(k|,?000)|inc ?100"
)
COUNT = r"\b(cases?|casos|cas|f[aä]lle|counts?|value|observation|inc|incidence|admissions|deaths)\b"
# Names that say outright what a column is, the plainest first.
THE_VALUE = (
    r"^(new|daily|weekly) cases$",
    r"^((number of |n )?cases|case count|casos|cas|f[aä]lle|inc)$",
    r"^((count |num |obs )?value|count|observation|total cases)$",
)
EXAMINED = r"\b(patients|tests|tested|specimens|samples|visits|denominator)\b"
REPORTERS = r"\b(providers|sites|facilities|practices|reporting)\b"
PLAINLY_A_VALUE = "|".join([*THE_VALUE, "^n$"])
MEASURE = rf"{PLAINLY_A_VALUE}|{COUNT}|{RATE}|{EXAMINED}|{REPORTERS}"
OUTCOME = r"\b(pos|neg)(itive|ative)?\b"  # tests with one result are not all the tests
# What a test or a review made of a case, and what became of it. Neither is a place.
NO_CASE = (
    r"\bneg(ati\w+)?\b|\b(not|non|no)\b|pendi|await|inconclus|indeterm|equivoc|invalid|d[ie]s?cart|discard|ruled out"
)
A_CASE = r"\bpos(iti\w+)?\b|confirm|bestätigt|probab|prov[aá]vel|suspe[cki]|sospech|detected|reactive"
RESULT = r"^((lab|test|pcr|case|final) )*(r[eé]sult\w*|ergebnis|classifi\w+|confirmed|positive)$|^case status$"
COURSE = r"hospitali[sz]|admitted|\bicu\b|recover|\bdied\b|deceased|fatal|verstorben|genesen|décès|fallecid|óbito"
COVERING = r"\b(all(?! other)|any|alle|tous|toutes|tod[ao]s|final|revised)\b"
SIGNAL = r"^(pathogen|disease|virus|organism|syndrome|indicator|signal|erreger|krankheit|maladie)( name)?$"
ABBREVIATED = ("rsv", "ili", "ari", "sari", "covid", "hmpv", "icu", "ed")
DISEASE = (
    r"influenza|grippe|covid|sars|\b(flu|rsv|ili|s?ari|hmpv)\b|(noro|rota|rhino|adeno)vir|measles|mumps|pertussis|dengue"
    r"|malaria|cholera|mpox|salmonell|campylobact|hepatitis"
)
UNIT = r"\b(hospital admissions|admissions|hospitali[sz]ations|cases|deaths|visits|tests|rate|percent)\b"
CUMULATIVE = r"(\b|_)cum"
DERIVED = rf"{CUMULATIVE}|\b(est|min|max|low|up|lower|upper|previous|average|avg)\b"
ASIDE = f"{EXAMINED}|{REPORTERS}|{DERIVED}"
FLAG = r"\b(flags?|status|(foot)?notes?|symbol|suppress\w*)\b"
