from riskdesk.dashboard.sections.study import study_page

study_page("sarcopenia-severity")
