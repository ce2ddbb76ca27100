title: Which female horseshoe crabs attract satellite males?
introduction: >
  A nesting female may have *satellites*: males, other than her mate, that crowd around her.
  Brockmann (Ethology, 1996) observed {{ sample.n }} females, of which {{ sample.events }} had at least one.

data: {file: data/crabs.csv, subjects: crabs}

variables:
  width: {label: carapace width, unit: cm}
  color: {label: colour, levels: {1: light, 2: medium, 3: medium dark, 4: dark}, reference: 4}
  spine: {label: spine condition, levels: {1: both good, 2: one worn, 3: both worn}}

response: {event: satellites > 0, label: having a satellite}

models:
  none: 1
  width: width
  color: width + color
  spine: width + color + spine
  pairs: (width + color + spine)^2
final: color

claims:
  Wider females attract satellites more often: models.color.coefficients.width.lower > 0
