modules = ['one_answer', 'quick_reading', 'queries', 'reorganize', 'pictures']
