"""Vocabulary and phrase banks for `make_example.py`.

In a phrase, `[a|b]` is a random choice (an option may be empty) and `{v}` is a slot's value as typed.
"""

DESCRIPTIONS = {
    "product": "type of clothing to order",
    "colour": "colour of the clothing",
    "size": "size of the clothing",
    "gift-wrap": "whether to wrap the order as a gift",
    "quantity": "how many to order",
    "pickup-day": "day of the week to collect the order",
    "pickup-time": "time of day to collect the order",
    "pickup-store": "name of the branch to collect the order from",
}
KINDS = {"quantity": "number", "pickup-time": "time", "pickup-store": "text"}  # the rest are choices

MATERIALS = {
    "jacket": ["leather", "denim", "nylon", "corduroy"],
    "shirt": ["linen", "cotton", "flannel", "silk"],
    "sweater": ["wool", "cashmere", "cotton", "alpaca"],
    "dress": ["silk", "linen", "velvet", "viscose"],
    "hoodie": ["cotton", "fleece", "polyester", "bamboo"],
    "coat": ["wool", "tweed", "nylon", "cashmere"],
    "skirt": ["denim", "corduroy", "viscose", "tweed"],
    "cardigan": ["alpaca", "wool", "mohair", "cotton"],
    "blazer": ["tweed", "velvet", "linen", "wool"],
    "blouse": ["viscose", "silk", "satin", "cotton"],
}
BRANDS = [
    "Norrowick", "Pell & Tansy", "Ombrelune", "Vessamy", "Kestrow",
    "Dunmarrow", "Ilka Thread", "Brindlecott", "Sorrel Loom",
]  # fmt: skip
SIZES = ["extra small", "small", "medium", "large", "extra large"]
SIZE_RANGES = [(1, 4), (0, 3), (2, 5), (0, 5), (1, 5), (0, 4)]

# The first 14 occur in every split, the next four only in dev and the last four only in test.
STORES = [
    "Alder Quay", "Bellwick", "Copper Row", "Dovecote Lane", "Eastmarsh", "Fenner Square", "Gullhaven",
    "Harrow Mill", "Ivy Cross", "Juniper Wharf", "Kiln Street", "Larkmoor", "Marlin Arcade", "Netherby Park",
    "Otter Bridge", "Pennyfold", "Quarry Gate", "Rookwell Road",
    "Saffron Yard", "Thistledown", "Upper Wrenford", "Vesper Market",
]  # fmt: skip
SPLIT_STORES = {"train": STORES[:14], "dev": STORES[:18], "test": STORES[:14] + STORES[18:]}

VALUES = {
    "product": list(MATERIALS),
    "colour": ["black", "white", "grey", "blue", "red", "green", "yellow", "brown", "pink", "purple"],
    "size": SIZES,
    "gift-wrap": ["yes", "no"],
    "quantity": ["1", "2", "2", "2", "3", "3", "4", "5", "6", "8", "10", "12"],
    "pickup-day": ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"],
    "pickup-time": [f"{hour:02}:{minute:02}" for hour in range(9, 20) for minute in (0, 0, 15, 30, 30, 45)],
    "pickup-store": SPLIT_STORES["train"],
}
SYNONYMS = {
    "product": {"sweater": ["jumper", "pullover"]},
    "colour": {"grey": ["gray", "charcoal"], "blue": ["navy"], "red": ["crimson"], "purple": ["violet"]},
    "size": {"extra small": ["XS"], "extra large": ["XL"]},
}
NUMBER_WORDS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
]  # fmt: skip

# What the user says.

OPENERS = "[||||Hi. |Hello! |Hi there. |Hey. |Good morning. |Quick order. ]"
JOINERS = "[. |. |, and |, |. Also, |. Oh, and ]"
NOUNS = {
    "product": "[the type of clothing|the item|what I asked for]",
    "colour": "the [colour|colour|color|shade]",
    "size": "the [size|size|sizing]",
    "gift-wrap": "the [gift wrap|wrapping|gift wrapping]",
    "quantity": "the [quantity|number|amount]",
    "pickup-day": "the [day|pickup day|collection day]",
    "pickup-time": "the [time|pickup time|collection time]",
    "pickup-store": "the [store|branch|pickup store|location]",
}
ORDER = [
    "[I'm looking for|I need|I'd like|I want|I'm after|I could do with] {v}",
    "[can|could] [I get|I order|you find me|you put aside] {v}?",
    "[please reserve|help me find|show me|get me|put me down for] {v}",
    "my [son|sister|partner|mum|flatmate] [needs|wants|has asked for] {v}",
    "{v}[, please| for work| for a trip| for the winter|]",
    "[I was hoping|I'd like|I've come] to [buy|order|get] {v}",
]
COLLECT = [
    "[I'll|I can|I'd like to|we'll|I plan to] [collect|pick it up|come by|drop in|fetch it] {v}",
    "[can|could] [I collect|I get it|you have it ready] {v}?",
    "[pickup|collection|have it ready|put me down for pickup] {v}",
    "my [brother|wife|friend|dad] will [collect it|come for it|stop by] {v}",
]
INFORM = {
    "product": ORDER,
    "colour": [
        "[I'd like|I want|I'll take|let's have] it in {v}",
        "{v} [would be nice|is my colour|suits me best|would look good]",
        "[make it|go with|I prefer|I fancy|it has to be] {v}",
        "[the {v} one|something {v}|in {v}][, please|]",
    ],
    "size": [
        "[I'm|I wear|I take|I usually wear|she wears|he's] [size |]{v}",
        "[size {v}|in {v}|make the size {v}][, please|]",
        "{v} [should fit|fits me best|is my size]",
        "[I need|I'd like] it in [size |]{v}",
    ],
    "quantity": [
        "[I'll take|I need|I'd like|give me|put me down for|we want] {v}[ of them| of those|]",
        "{v} [should do|will be enough|in total|altogether]",
        "[make it|quantity|let's order] {v}",
    ],
    "pickup-day": [
        "[I'm free|I'm in town|I'm off work|I'll be passing|I can come] on {v}",
        "{v} [works for me|is best|suits me|is good for pickup]",
        "[let's say|I need it for|book it for|I'll collect on] {v}",
    ],
    "pickup-time": [
        "[I'll be there|I can come|expect me|I should arrive|I'll collect] [at|at|around] {v}",
        "{v} [works for me|is best|would be ideal]",
        "[let's say|have it ready for|book me in for|set the time to] {v}",
    ],
    "pickup-store": [
        "[send it to|hold it at|I'll collect from|use|leave it at] [{v}|the {v} branch|your {v} store]",
        "{v} is [my nearest branch|closest to me|the handiest shop|on my way home]",
        "[my local store is|the branch I want is|I normally go to] {v}",
    ],
}
WRAP = {
    "yes": [
        "it's a [present|gift|birthday surprise], so [make it look nice|wrap it up|add a ribbon]",
        "[please|do] [wrap it|gift wrap it|put it in a gift box]",
        "[can|could] you [put a bow on it|wrap it|do it up in nice paper]?",
        "[I'd like|I want] it [wrapped|ready to give as a present]",
    ],
    "no": [
        "it's [just|only] for me, so [a plain bag is fine|don't wrap it|no fancy paper]",
        "[no need to|don't bother to|please don't] [wrap it|gift wrap it]",
        "[I'll wrap it myself|I have my own wrapping paper|plain packaging will do|leave it unwrapped]",
    ],
}
WRAP_ANSWER = {
    "yes": ["[yes|yes please|sure|please do|go on then|that would be lovely]", "[yes, |]it's a present"],
    "no": ["[no|no thanks|nah|no need|don't bother|not this time]", "[no, |]it's just for me"],
}
SHORT = [
    "{v}",
    "{v}",
    "{v}[, please|, thanks|, I think| then| if possible]",
    "[um, |let's say |probably ]{v}",
]
DONTCARE_ANSWER = [
    "[I don't mind|I don't care|no preference|I'm not fussy|it doesn't matter|it's all the same to me]",
    "[whatever|whichever] [is easiest|you like|works]",
    "[you choose|up to you|I'm easy|anything is fine]",
]
DONTCARE = [
    "I [don't mind|don't care|am not fussy|have no preference|am flexible] about {noun}",
    "{noun} [doesn't matter|makes no difference|is up to you|isn't important]",
]
DONTCARE_ANY = {
    "colour": "any colour [is fine|will do|works]",
    "pickup-day": "any day [is fine|will do|suits me]",
    "pickup-time": "any time [is fine|will do|suits me]",
    "pickup-store": "any [branch|store] [is fine|will do]",
}
ACCEPT = [
    "[yes|yes please|yep|sure|OK|perfect|great|go ahead|why not|deal]",
    "[yes, |OK, |]that [works|suits me|sounds good|will do nicely|is fine]",
    "[let's do that|I'll go with that|good idea|no problem|I can't say no to that]",
]
REFUSE = [
    "[no|no thanks|nope|not really|I'd rather not|afraid not]",
    "[no, |sorry, |]that [won't work|doesn't suit me|is no good]",
    "[no, not|anything but|definitely not] {old}",
]
COUNTER = ["[no, |no, I'd prefer |I'd rather go with |make it ]{v}", "{v} [would be better|instead]"]
CORRECT = [
    "[actually|sorry|wait|no|on second thoughts|hang on], [make that|make it|I meant|let's go with] {v}",
    "[please |][change|switch|update] {noun} to {v}",
    "[can|could] [we|you|I] [change|switch] [it|that|{noun}] to {v}?",
    "[I've changed my mind|my mistake|scratch that|change of plan], {v} [instead|please|is better]",
    "[not {old}, {v}|{v}, not {old}|{v} instead of {old}|{v} rather than {old}][, please|, sorry|]",
    "I [said|asked for] {old} but I [meant|need|really want] {v}",
    "{old} [won't work|is no good] after all, [so|let's try|go with] {v}",
]
CORRECT_WRAP = "[actually|on second thoughts|wait|change of plan|sorry], "
RETRACT = [
    "[forget|scrap|drop|remove|clear|cancel|ignore] {noun}[ for now| I gave you|, I'll decide later|]",
    "[leave|keep] {noun} [blank|open|undecided][ for now|, I need to check|]",
    "[can|could] you take {noun} off the order?",
    "I take back what I said about {noun}",
]
RETRACT_VALUE = [
    "[forget|scrap|never mind|cancel] {old}[, I'll let you know|, I need to think again| for now|]",
    "{old} [is off|won't work after all], [I'll get back to you|and I have no alternative yet]",
]
HOLD = [
    "[don't forget|remember|just checking you have] {old}",
    "[keep|don't change|no need to change] {noun}",
    "I [nearly changed|thought about changing] {noun}, but [leave it|{old} is right|it's fine]",
    "[it's still|I'm sticking with] {old}",
]
# The words leave it open whether the state changes, so these are labelled by a coin toss.
VAGUE_ANSWER = ["[maybe|possibly|I suppose|hmm, could be]", "that might work"]
VAGUE_INFORM = {
    "colour": ["[do you have it|does it come] in {v}?", "I wonder about {v}"],
    "pickup-day": ["are you open on {v}?", "I might be around on {v}"],
    "pickup-store": ["is there a branch at {v}?", "I sometimes pass {v}"],
}
VAGUE_RETRACT = ["I'm not so sure about {noun} now", "hmm, {noun} might be a problem"]
QUESTIONS = {
    "price": [
        "how much [is it|is that|is this one|does it cost|is the {product}]?",
        "what[ is|'s] the price[| of that| of the {product}]?",
        "[is it expensive|what does it cost|price|what will that set me back|what would I pay]?",
    ],
    "brand": [
        "who [makes|made|designed] [it|this one|the {product}]?",
        "[what|which] [brand|label|make] is [it|that|the {product}]?",
        "tell me the brand",
    ],
    "material": [
        "what[ is|'s] [it|this one|the {product}] made [of|from]?",
        "[what|which] [material|fabric] is [it|that]?",
        "tell me about the [fabric|material]",
    ],
    "rating": [
        "[how is it rated|what's the rating|how many stars does it get|is it any good]?",
        "[are the reviews good|what do other buyers think|do people like the {product}]?",
    ],
    "sizes": [
        "[what|which] sizes [does it come in|do you have|are in stock|are there]?",
        "[what's the size range|how big does it go|is there a choice of sizes]?",
    ],
}
CLOSE = [
    "[that's all|that's everything|nothing else|all done|that will be all][, thanks|, thank you|, bye|]",
    "[thanks|thank you|cheers][ for your help|, goodbye|, see you soon| a lot]",
]
# A reply, and the questions about the shop that it answers.
POLICIES = {
    "You can return anything within 30 days.": [
        "[can I return it|what's your returns policy|what if it doesn't fit|do you give refunds]?"
    ],
    "We take cards and cash at pickup.": ["[how do I pay|do you take cards|can I pay in cash|do I pay now or later]?"],
    "We don't deliver, but pickup is free.": [
        "[do you deliver|can you post it to me|is there home delivery|how much is shipping]?"
    ],
    "Our branches are open from 9 am to 8 pm.": [
        "[what are your opening hours|when do you close|how early do you open|are you open late]?"
    ],
}

# What the assistant says. The first phrase of each bank is the one that goes in the pool.

GREETINGS = [
    "Hello! What can I find for you?",
    "Welcome to the shop. How can I help?",
    "Hi, what do you need?",
]
GOODBYES = ["Thanks for shopping with us. Goodbye!", "You're welcome. See you soon!"]
ANYTHING_ELSE = ["Is there anything else?", "Anything else I can do?", "Can I help with anything more?"]
NOTED = "[|||Got it. |Noted. |Sure. |All right. ]"
CHANGED = "[I've changed that. |Updated. |No problem. ]"
REMOVED = "[I've taken that off. |Removed. |No problem. ]"
KEPT = "[Nothing has changed. |That stays as it is. ]"
TAKE_YOUR_TIME = ["Just tell me when you've decided.", "Let me know what you'd like to do."]
SUGGEST = ["We have a {material} {product} by {brand}.", "Take a look at this {brand} {product}."]
ASK = {
    "product": ["What kind of clothing are you looking for?", "What would you like to order?"],
    "colour": ["Which colour would you like?", "Do you have a colour in mind?", "In what colour?"],
    "size": ["What size do you need?", "Which size?", "And the size?"],
    "gift-wrap": [
        "Would you like it gift wrapped?",
        "Shall I wrap it as a present?",
        "Do you want a gift box?",
    ],
    "quantity": ["How many would you like?", "How many shall I put aside?", "What quantity?"],
    "pickup-day": ["Which day will you collect it?", "What day suits you?", "Which day is best for pickup?"],
    "pickup-time": ["What time will you come by?", "At what time?", "What time shall we expect you?"],
    "pickup-store": [
        "Which branch will you collect from?",
        "Which store suits you?",
        "Where will you collect?",
    ],
}
OFFER = {
    "colour": ["How about {v}?", "It looks good in {v}. Shall I pick that?"],
    "size": ["Shall I put down {v}?", "Would size {v} fit?"],
    "quantity": ["Shall I put {v} aside?", "Would you like {v} of them?"],
    "pickup-day": ["It can be ready on {v}. Does that work?", "Would {v} suit you?"],
    "pickup-time": ["Could you come at {v}?", "There's a free slot at {v}. Do you want it?"],
    "pickup-store": ["It's in stock at {v}. Collect it there?", "Is our {v} branch convenient?"],
}
ANSWERS = {
    "price": ["It costs {price}.", "That one is {price}.", "The {product} is priced at {price}."],
    "brand": ["It's made by {brand}.", "The brand is {brand}.", "This {product} comes from {brand}."],
    "material": ["It's made of {material}.", "The fabric is {material}.", "This {product} is {material}."],
    "rating": ["It's rated {rating} out of 5.", "Buyers give it {rating} stars."],
    "sizes": ["It comes in {sizes}.", "We stock it in {sizes}."],
}
