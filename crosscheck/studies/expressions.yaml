title: Expressions, missing values and levels
data:
  file: people.csv
  missing: {dose: [-99]}
  derive:
    lab: if_else(lab == "<5", 2.5, lab)
    band: cut(x, [3, 6], ["young", "middle", "old"])
    high: dose in [4, 100000]
    low: not dose not in [1, z] or missing(smoker)
    bent: -x^2 / 10 - (z - 1) + 2^-z^2 * (x - (z + 1)) + (-2)^2 + lab^(dose - 1 > 0)
    rough: round(z, 1) + floor(x) * ceiling(z) - round(x) + pmin(x, 4) * pmax(z, 0)
    smooth: log2(x) + log10(years) + sqrt(abs(z)) * exp(-x)
    kind: if_else(code == 1, "one", if_else(z > 0, dose, smoker))
    stay: left - seen + (seen + 30 > "2024-01-01") + month(seen) * (year(seen) - 2023)
  where: (x > 1.2 or sex == "T") and not (group == "a" and z > 1.5)
variables:
  region: {levels: [NA, Zürich, EU], reference: EU}
  code: {type: categorical}
  smoker: {reference: true}
  group: {scores: {a: 1, B: 2.5, c: 4}}
response: {event: y}
models:
  numbers: lab + bent + rough + smooth + stay + group + I(group^2)
  categories: band + high + low + region + code + smoker + sex + factor(group)
  computed: kind + cut(z, [0]) + I(x > 5) + factor(dose) + log(dose):x
  everything: {terms: x:z + z + sex:x, offset: 0.5}
final: numbers
sensitivity:
  two groups and a half: group != "c" or sex == "F"
