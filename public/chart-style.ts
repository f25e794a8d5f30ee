export const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
export const LEGEND = { align: 'start', labels: { boxWidth: 10, boxHeight: 10 } } as const;
