title: Smoking and lung cancer in eight Chinese cities
design: case-control
exposure: smoking

data: {file: data/china_smoking.csv, subjects: participants}

variables:
  smoking: {label: smoking status}
  city:
    levels: {beijing: Beijing, shanghai: Shanghai, shenyang: Shenyang, nanjing: Nanjing,
             harbin: Harbin, zhengzhou: Zhengzhou, taiyuan: Taiyuan, nanchang: Nanchang}

response: {events: cancer, trials: cancer + no_cancer, label: lung cancer}

models:
  city: city
  smoking: smoking + city
  interaction: smoking * city
final: smoking
exact:
  smoking within cities: {term: smoking, given: city}
