"""The words around a number that tell whether it is an age, and whose."""

import re

from adwatch.models.masking.spans import Pattern
from adwatch.models.masking.vocabulary import word_set

SELF = r"\b(?:i\ ?'?m|i\ am|she'?s|she\ is|he'?s|he\ is|tengo|tiene)"
ONLY = r"(?:\ (?:only|just|barely|still|now|actually|really|currently|an?))*"
THINGS = word_set("""
    room rooms bedroom bedrooms bed beds bath unit apt apartment flat studio suite house cottage cabin floor level lot
    bus buses route routes line exit sleeps guests size sizes qty quantity chairs tables plates boxes set pack tires
    dublin single double twin queen king center centre city street road avenue airport beach station no number ages
    kids children january february march april july august september october november december monday tuesday
    wednesday thursday friday saturday sunday""")

NOT_AN_AGE = Pattern(r"""
    \ ?(?: ['"%+] | /(?:\d|h|n|d|w|mo) | -\ ?\d | (?:to|or)\ \d | (?:st|nd|rd|th|s|k|m|ish)\b
         | -?(?: mins?|minutes?|minutos|miles?|mi|km|blocks?|hours?|hrs?|days?|weeks?|months?|ft|feet|foot|cm
               | lbs?|pounds|kg|stone|percent|steps|stops|met(?:er|re)s?|sec(?:ond)?s|dollars|bucks|an\ hour|per|[ap]m
               | inch(?:es)?|years?|yrs?|floors|doors|houses|out\ of|for\ )\b )""")
AGE_ENDS = Pattern(r"""
    \ ?(?: [^\w\ '"%+/-] | /\ ?(?-i:[A-Z]) | \Z | -[ ]
         | (?:and|but|so|with|from|in|new|today|now|last|this|btw|lol|y|i|here)\b )""")
PERSON = r"""(?:girl|boy|guy|gal|woman|man|lady|female|male|student|teen|teenager|model|blonde?|brunette|redhead
    |companion|escort|masseuse|masseur|therapist|chica|chico|professional|babe|beauty|cutie|dancer)\b"""
ENDS_IN_PERSON = Pattern(rf"\b{PERSON}\W{{0,3}}\Z")
INTRODUCTION = Pattern(r"\b(?:i'?m|am|it'?s|meet|this\ is|name\ is|soy)\ \Z")
NEXT_NUMBER = re.compile(r"(?:, ?| )\d\d+\b(?! ?(?:lb|kg|cm|[A-H]))")
# What shows that a passage describes a person, and what shows that it sells a thing.
PERSONAL = Pattern(rf"""
    \b(?: {PERSON} | i'?m|i\ am|she|hi|hey|hello|name|petite|slim|curvy|tall|sweet|cute|pretty|shy|hair|eyes|lbs
        | in\ town|incalls?|outcalls?|soy )\b | \b[4-6]'\d""")
GOODS = Pattern(r"""
    \b(?: sell(?:ing)?|sale|sold|condition|runs|works|working|obo|warranty|mileage|pick\ ?up|used|built|bought|owned
        | installed|replaced|renovated|serviced|vaccinated|neutered|spayed|rehom\w+|adopt\w* )\b""")
PERSON_FOLLOWS = Pattern(rf"\ (?:[a-z]+\ ){{0,2}}{PERSON}")
SUBJECT = Pattern(rf"{SELF}{ONLY}\ \Z | \b(?:i\ ?'?m|i\ am|name\ is|this\ is)\ [a-z]+(?:,|\ and|\ -)?\ \Z")
NAME_IS = Pattern(r"(?:\A|[^\w\ ]\ ?)(?P<name>(?-i:[A-Z][a-z]+))\ is(?:\ only|\ just)?\ \Z")
# A rule, a range or a relative, as in "no one under", "guests must be" and "my".
SOMEONE_ELSE = Pattern(r"""
    \b(?: under|over|above|below|than|least|minimum|min|maximum|max|must|when|since|was|were|until|between|up\ to
        | guests?|anyone|suitable|recommended|my(?!\ (?:name|age))|our|their|menores|mayores )\b \.? [^.!?\n,;]{0,24} \Z
    | \b(?:no|not|if|at|by|from|your|have|has|with|for) \ (?: (?:an?|the|one|two|you(?:'re|\ are)?)\ (?:[a-z]+\ )? )? \Z
    | \bfor\ \w+s\ \Z
    | \d\ ?(?:-|to|and|or|&|,)\ ?\Z | [<>]\ ?\Z""")
BOUND = Pattern(
    r"\ ?(?:\+|s\b|-\d|(?:and|or|&|to)\ (?:up|over|under|older|younger|above|below|less|more|\d)|plus\b|only\b|free\b)"
)
DEPENDANT = Pattern(r"""
    \b(?: child|children|kids?|sons?|daughters?|toddlers?|infants?|grand(?:son|daughter|child)|niece|nephew|family
        | parents|sister|brother|cousin|grandkids?|teenagers|pupils?|bab(?:y|ies)(?=\ (?:is|who|boy))
        | dogs?|cats?|pets?|pupp(?:y|ies)|kitten|kitty|horse|pony|mare|gelding|lab|labrador|retriever|terrier|poodle
        | house|building|home|property|apartment|roof|car|truck|boat|mattress|furnace|whisk(?:e)?y|hij[oa]s?|cot|crib
        | breed|paws|fur|furry|barks?|parrot|rabbit )\b""")
