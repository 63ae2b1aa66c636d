from riskdesk.dashboard.sections.exercise import exercise_panel
from riskdesk.dashboard.sections.study import study_page

study_page("low-peak-vo2", {"Exercise test": exercise_panel})
