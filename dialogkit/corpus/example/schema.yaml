slots:
  product:
    kind: choice
    description: type of clothing to order
    values: [jacket, shirt, sweater, dress, hoodie, coat, skirt, cardigan, blazer, blouse]
    synonyms:
      sweater: [jumper, pullover]
  colour:
    kind: choice
    description: colour of the clothing
    values: [black, white, grey, blue, red, green, yellow, brown, pink, purple]
    synonyms:
      grey: [gray, charcoal]
      blue: [navy]
      red: [crimson]
      purple: [violet]
  size:
    kind: choice
    description: size of the clothing
    values: [extra small, small, medium, large, extra large]
    synonyms:
      extra small: [XS]
      extra large: [XL]
  gift-wrap:
    kind: choice
    description: whether to wrap the order as a gift
    values: ["yes", "no"]
  quantity:
    kind: number
    description: how many to order
  pickup-day:
    kind: choice
    description: day of the week to collect the order
    values: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
  pickup-time:
    kind: time
    description: time of day to collect the order
  pickup-store:
    kind: text
    description: name of the branch to collect the order from
    values: [Alder Quay, Bellwick, Copper Row, Dovecote Lane, Eastmarsh, Fenner Square, Gullhaven, Harrow Mill, Ivy Cross, Juniper Wharf, Kiln Street, Larkmoor, Marlin Arcade, Netherby Park]
