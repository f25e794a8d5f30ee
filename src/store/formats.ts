import fromFormat1 from './sql/from-format-1.sql?raw';
import setAsideFormat1 from './sql/set-aside-format-1.sql?raw';
import tables from './sql/tables.sql?raw';
import views from './sql/views.sql?raw';

/** For an empty database, then for each earlier released format: the script that brings it to today's. */
export const UPGRADES: readonly string[] = [tables + views, setAsideFormat1 + tables + fromFormat1 + views];
