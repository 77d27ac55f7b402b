# One entry per slot, named as its column in train.csv.
# A `choice` takes only its listed values. `text`, `number` and `time` take any value.
slots:
  pet:
    kind: choice
    description: kind of animal to groom
    values: [dog, cat, rabbit]
    synonyms:
      dog: [puppy, poodle, spaniel, terrier]
      cat: [kitten]
      rabbit: [bunny]
  pet-name:
    kind: text
    description: name of the pet
  service:
    kind: choice
    description: grooming service to book
    values: [bath, haircut, nail trim]
    synonyms:
      bath: [wash]
      nail trim: [nails, claws]
  day:
    kind: choice
    description: day of the appointment
    values: [monday, tuesday, wednesday, thursday, friday, saturday]
  time:
    kind: time
    description: time of the appointment
