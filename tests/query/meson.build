modules = ['excerpts', 'queries']
