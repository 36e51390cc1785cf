# The paper's design on its public discovery cohort, TCIA's Colorectal-Liver-Metastases
# (Simpson et al. 2023, doi:10.7937/QXK2-QG03, CC BY 4.0). `crlmrad fetch tcia` downloads the data.
title: Lesion and background radiomics of colorectal liver metastases in the TCIA cohort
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
