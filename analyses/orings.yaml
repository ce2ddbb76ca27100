title: Were O-rings more often damaged on cold launches?
introduction: >
  Each shuttle flight before the Challenger disaster carried six primary O-rings. On its last flight, Challenger was
  launched at 31 °F, far below the temperature at any earlier launch.
exposure: temperature

data: {file: data/orings.csv, subjects: O-rings, id: flight}

variables:
  temperature: {label: launch temperature, unit: °F}

response: {events: damaged, trials: rings, label: damage to an O-ring}

models:
  temperature: temperature

sensitivity:
  without flight 18: {where: flight != 18}
predictions:
  Challenger: {temperature: 31}
  mild day: {temperature: 70}
