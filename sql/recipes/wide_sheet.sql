-- A sheet with one row per item and one column per rater needs no view:
--
--   .import --csv sheet.csv sheet
--   SELECT * FROM crowd_truth('sheet', 'layout=wide, workers=[rater1, rater2, rater3]');
--
-- To join it with other votes, make it long. Put in your own columns.
--
--   SELECT * FROM crowd_truth('sheet_votes');

CREATE TEMP VIEW sheet_votes AS
SELECT sheet.id AS item, cell.key AS worker, cell.value AS label
FROM sheet, json_each(json_object('rater1', rater1, 'rater2', rater2, 'rater3', rater3)) cell
WHERE cell.value <> '';
