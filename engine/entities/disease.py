"""How authors write the names of diseases. The lists are model-written."""

from genepipe.entities.spelling import Spelling, stand_ins, words

SPELLING = Spelling(
    filler=words("the of s a an in and or with to type form forms nos"),
    respelled=stand_ins(
        # Organs
        "kidney=renal,kidneys liver=hepatic heart=cardiac lung=pulmonary,lungs brain=cerebral stomach=gastric "
        "breast=mammary,breasts skin=cutaneous,dermal eye=ocular,eyes,ophthalmic mouth=oral bone=osseous,bony,bones "
        "muscle=muscular nerve=neural joint=articular,joints intestine=bowel,gut ovary=ovarian,ovaries nose=nasal "
        "pancreas=pancreatic cervix=cervical uterus=uterine testis=testicular tooth=dental,teeth larynx=laryngeal "
        "esophagus=esophageal,oesophageal,oesophagus vein=venous,veins ventricle=ventricular "
        "neurologic=neurological,neurologically "
        # Kinds of illness
        "neoplasm=tumor,tumors,tumour,tumours,cancer,cancers,neoplasia,malignancy,malignancies,cancerous,neoplastic "
        "disease=disorder,disorders,condition,conditions,illness,illnesses,problem,problems "
        "abnormality=anomaly,anomalies,malformation,malformations,abnormal,abnormalities "
        "injury=damage,injuries,injured,damages deficiency=deficient,deficit,deficits "
        "hereditary=inherited,heritable hemorrhage=bleeding,bleed,bleeds,haemorrhage,haemorrhagic,haemorrhages "
        "inflammation=inflammatory,inflamed infection=infected,infectious epilepsy=epileptic pain=painful "
        "impairment=impaired obesity=obese toxicity=toxic,toxicities "
        # British spellings
        "anemia=anaemia,anaemic leukemia=leukaemia,leukaemic,leukaemias ischemia=ischaemia,ischaemic edema=oedema "
        "diarrhea=diarrhoea hemolytic=haemolytic hematoma=haematoma hematuria=haematuria fetal=foetal "
        "hemophilia=haemophilia celiac=coeliac pediatric=paediatric apnea=apnoea dyspnea=dyspnoea"
    ),
    # So that diabetic is diabetes, and fibrotic is fibrosis.
    suffixes=words(
        "ities ions ives ical ies ity ion ive ous ias ics tic sis ses tes ia ic al ed es is us um y e a i s"
    ),
    tight_words=3,
)
