enrich: adwatch worker enrich --state "${ADWATCH_STATE:-state}"
link: adwatch worker link --state "${ADWATCH_STATE:-state}" --keep-days "${ADWATCH_KEEP_DAYS:-365}"
review: adwatch review --state "${ADWATCH_STATE:-state}" --wait
