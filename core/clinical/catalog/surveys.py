"""Column names in the papers' own surveys. They come from public analysis code and were not tried on the real files."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Alias:
    """A column name that also says how its values are written."""

    key: str
    unit: str | None = None
    codes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Survey:
    name: str
    columns: Mapping[str, Alias]
    # Names as short as "T1" count only in a file that also has this column.
    marker: str | None = None


def _aliases(pairs: str) -> dict[str, Alias]:
    return {name: Alias(key) for name, key in (pair.split("=") for pair in pairs.split())}


CHARLS = Survey(
    "CHARLS",
    {
        "ragender": Alias("sex", codes={"1": "male", "2": "female"}),
        "r1mheight": Alias("height", "m"),
        "r1wspeed": Alias("gait_speed", "s for 2.5 m"),
    }
    | _aliases("""
        r1agey=age r1mweight=weight r1mbmi=bmi r1mwaist=waist r1systo=sbp r1diasto=dbp r1lgrip=grip_left
        r1rgrip=grip_right r1chr5sec=chair_stand r1cesd10=cesd r1hibpe=hypertension r1diabe=diabetes
        r1hearte=heart_disease r1stroke=stroke r1dyslipe=dyslipidaemia r1kidneye=kidney_disease r1cancre=cancer
        r1rxhibp=bp_treated r1smoken=smoker r1drinkl=drinker h1rural=rural newglu=glucose newcho=total_cholesterol
        newhdl=hdl newldl=ldl newtg=triglycerides newcrea=creatinine newbun=bun newua=uric_acid newcrp=crp
        newhba1c=hba1c cystatinc=cystatin_c qc1_vb009=platelets qc1_vb002=wbc qc1_vb004=hemoglobin
    """),
)
CHNS = Survey(
    "CHNS",
    _aliases("""
        T1=province T2=rural A8=marital_status A12=schooling B2=employed SYSTOL1=sbp_reading_1 SYSTOL2=sbp_reading_2
        SYSTOL3=sbp_reading_3 DIASTOL1=dbp_reading_1 DIASTOL2=dbp_reading_2 DIASTOL3=dbp_reading_3 U9=hip U10=waist
        U22=hypertension U24=bp_treated U24A=diabetes U25=ever_smoked U40=drinker indinc_cpi=income
    """),
    marker="IDind",
)
INCHEON = Survey(
    "the Incheon study",
    _aliases("""
        HG_L_1=grip_left_1 HG_L_2=grip_left_2 HG_R_1=grip_right_1 HG_R_2=grip_right_2 HG_L_M=grip_left
        HG_R_M=grip_right SS=rises_30s
    """),
    marker="SS_SPPB",
)
SURVEYS = (CHARLS, CHNS, INCHEON)

SELF_DESCRIBING = {
    "male": Alias(
        "sex", codes={"1": "male", "yes": "male", "true": "male", "0": "female", "no": "female", "false": "female"}
    ),
    "female": Alias(
        "sex", codes={"1": "female", "yes": "female", "true": "female", "0": "male", "no": "male", "false": "male"}
    ),
}
