modules = ['one_answer', 'quick_reading', 'queries']
