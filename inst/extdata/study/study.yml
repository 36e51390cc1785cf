title: A small synthetic study, for the help pages
synthetic: true
id: patient
endpoints:
  recurrence: {label: Recurrence, event: recurred, time: months, horizon: 24}
clinical_predictors: [bilobar]
size: size_cm
labels: {bilobar: bilobar disease, size_cm: lesion size (cm)}
subgroups: [bilobar]
cohorts:
  discovery:
    role: discovery
    clinical: discovery-clinical.csv
    features: {file: discovery-features.csv, lesion_prefix: lesion., background_prefix: liver.}
  validation:
    role: validation
    clinical: validation-clinical.csv
    features: {file: validation-features.csv, lesion_prefix: lesion., background_prefix: liver.}
