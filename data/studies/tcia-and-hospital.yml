# The paper's whole design: TCIA for discovery, and one hospital for validation. The paper's own
# validation cohort is private, so the second cohort is a template: change its paths, columns and
# structure names to your hospital's. `crlmrad fetch tcia tcia` downloads the first.
title: Lesion and background radiomics of colorectal liver metastases, with external validation
protocol: both
extraction: paper
budget: paper
published: ../published.csv
id: Patient-ID
missing: [-999]
endpoints:
  recurrence: {event: progression_or_recurrence, time: months_to_DFS_progression}
  os: {event: vital_status, time: overall_survival_months}
clinical_predictors: [clinrisk_score, bilobar_disease, chemo_before_liver_resection]
size: max_tumor_size
sections: {methods: tcia-methods.md}  # cites the data, as their licence asks
labels:
  clinrisk_score: Fong clinical risk score
  chemo_before_liver_resection: chemotherapy before resection
  max_tumor_size: largest lesion diameter (cm)
cohorts:
  tcia:
    role: discovery
    clinical: ../../tcia/clinical.xlsx
    sheet: TCIA_n=197
    images: ../../tcia/dicom/
    structures: {liver: Liver, lesions: "Tumor_*"}
  hospital:
    role: validation
    clinical: ../../hospital/clinical.xlsx
    images: ../../hospital/dicom/
    structures: {liver: Liver, lesions: ["GTV*", "Tumor*"]}
    min_follow_up: 24
    columns:  # TCIA's name: the hospital's
      Patient-ID: patient
      progression_or_recurrence: recurrence
      months_to_DFS_progression: months_to_recurrence
      vital_status: status
      overall_survival_months: follow_up_months
      clinrisk_score: fong_score
      chemo_before_liver_resection: neoadjuvant_chemotherapy
      max_tumor_size: largest_lesion_cm
